"""Code outside `store/` calls named operations, and holds no SQL."""

import ast
import re
from pathlib import Path

import pytest

import ax_tui

PACKAGE = Path(ax_tui.__file__).parent
# It reads a database that is not ax's own.
FOREIGN = PACKAGE / "clients/opencode/database.py"
SQL = re.compile(
    r"\bSELECT\s|\b(?:INSERT|REPLACE) (?:OR \w+ )?INTO\s|\bUPDATE\s.*\bSET\b|\bDELETE FROM\b"
    r"|\bPRAGMA\s|^VACUUM\b|\b(?:ORDER|GROUP) BY\b|\bjson_each\(|\bNOT NULL\b|\w (?:=|!=|IS) \?",
    re.DOTALL,
)
DATABASES = {"graph", "ledger", "database"}
RAW_CALLS = {"rows", "column", "value", "run_many", "run_script", "execute_sql"}
QUERY_BUILDERS = {"select", "create", "delete", "raw", "get_by_id", "get_or_none"}
FRAGMENTS = {"AMONG", "IN_SCOPE", "HAS_READ_NO_DOSSIER", "array", "rows_of"}


def holds_sql(node):
    match node:
        case ast.Constant(str(text)):
            return bool(SQL.search(text))
        case ast.Call(ast.Attribute(ast.Name(model), method)) if model[0].isupper():
            return method in QUERY_BUILDERS
        case ast.Call(ast.Attribute(ast.Name(owner) | ast.Attribute(attr=owner), method)):
            return owner in DATABASES and method in RAW_CALLS
        case ast.ImportFrom(str(module), names) if module.startswith("ax_tui.store"):
            return any(each.name in FRAGMENTS for each in names)
    return False


def lines_with_sql(source):
    return sorted({node.lineno for node in ast.walk(ast.parse(source)) if holds_sql(node)})


def test_no_sql_stands_outside_the_store():
    found = [
        f"{file.relative_to(PACKAGE)}:{line}"
        for file in sorted(PACKAGE.rglob("*.py"))
        if not file.is_relative_to(PACKAGE / "store") and file != FOREIGN
        for line in lines_with_sql(file.read_text(encoding="utf-8"))
    ]
    assert found == []


@pytest.mark.parametrize(
    "source",
    [
        'sql = f"SELECT id FROM {table}"',
        'sessions_where("id = ?", given)',
        "graph.rows(sql)",
        "Session.get_by_id(number)",
        "database.ledger.value(sql)",
        "from ax_tui.store.database import AMONG",
    ],
)
def test_statements_conditions_raw_calls_and_fragments_are_all_noticed(source):
    assert lines_with_sql(source) == [1]
