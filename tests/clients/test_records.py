import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

import ax_tui
from ax_tui.clients.models.client_backend import client_backend
from ax_tui.clients.setup import hooks
from ax_tui.clients.setup.base import setup_of
from ax_tui.clients.transcripts.reader import Reader, reader_of
from ax_tui.core.clients import CLIENTS, HOOKS, PROGRAMS, Guidance
from ax_tui.core.errors import AxError
from ax_tui.core.places import profile_of
from ax_tui.hook.loading import Start, guides_at

PACKAGE = Path(ax_tui.__file__).parent
RELEASED = re.compile(r"store/migrations/(?:graph/000[1-3]|ledger/000[1-8])_")
DEFINITIONS = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)


def without_prose(path):
    """A decorated function of a front end keeps its docstring, which is shown as its help."""
    text = path.read_text(encoding="utf-8")
    if path.suffix != ".py":
        return text
    tree, is_front_end = ast.parse(text), path.is_relative_to(PACKAGE / "ui")
    for node in ast.walk(tree):
        is_help = is_front_end and getattr(node, "decorator_list", None)
        if isinstance(node, DEFINITIONS) and ast.get_docstring(node) and not is_help:
            node.body[0] = ast.Pass()
    return ast.unparse(tree)


def test_only_the_table_and_the_clients_folders_name_a_client():
    free = ("core/clients.py", "actions/demo/", *(f"clients/{each}/" for each in CLIENTS))
    spellings = (rf"(?:{each}|{each.title()})(?![a-z])|{each.upper()}(?![A-Z])" for each in CLIENTS)
    word, found = re.compile(rf"(?<![a-zA-Z])(?<!math\.)(?:{'|'.join(spellings)})"), []
    for path in PACKAGE.rglob("*"):
        name = path.relative_to(PACKAGE).as_posix()
        is_free = name.startswith(free) or RELEASED.match(name)
        if path.is_file() and path.suffix != ".pyc" and not is_free:
            lines = without_prose(path).splitlines()
            found += [f"{name}: {line.strip()}" for line in lines if word.search(line)]
    assert found == []


@pytest.mark.parametrize("client", CLIENTS)
def test_a_folder_has_what_its_record_promises(client, world):
    assert issubclass(reader_of(client), Reader)
    start = Start(client, None, profile_of(client))
    assert guides_at(start) == []
    assert setup_of(client).guidance_candidates(None, start)
    if client in PROGRAMS:
        assert client_backend(client).name == client
    if client in HOOKS:
        assert CLIENTS[client].code("hook").forked_from(str(world.root / "none")) is None


@pytest.mark.parametrize("find", [profile_of, reader_of, setup_of, client_backend])
def test_an_unknown_client_is_an_error(find):
    with pytest.raises(AxError, match="'other' is not a client"):
        find("other")


def test_a_record_is_frozen_and_checks_its_fields():
    with pytest.raises(AttributeError):
        CLIENTS["codex"].title = "Other"
    with pytest.raises(TypeError, match=r"\['name', 'names'\]"):
        Guidance(name="A.md")


def test_the_table_imports_nothing():
    script = (
        f"import __future__, sys; sys.path[:] = {sys.path!r}; import ax_tui.core; "
        "before = set(sys.modules); import ax_tui.core.clients; print(*set(sys.modules) - before)"
    )
    loaded = subprocess.check_output([sys.executable, "-I", "-S", "-c", script], text=True)
    assert loaded.split() == ["ax_tui.core.clients"]


def test_the_matchers_are_those_that_the_release_installed():
    """Codex would ask for trust again if one changed."""
    matchers = [hooks.definitions(each)["PreToolUse"]["matcher"] for each in ("claude", "codex")]
    assert matchers == ["Bash|PowerShell|Edit|MultiEdit|Write|NotebookEdit", "Bash|apply_patch"]
