import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).parent.parent


def canonical(requirement):
    return re.sub(r"[-_.]+", "-", re.match(r"[\w.-]+", requirement)[0]).lower()


def imported_by(folder):
    for file in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (each.name.partition(".")[0] for each in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


def test_every_package_that_is_imported_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = [own for name, own in project["optional-dependencies"].items() if name != "dev"]
    declared = {canonical(each) for own in (project["dependencies"], *extras) for each in own}
    # Python 3.14 has `compression`, and earlier ones `backports`.
    foreign = set(imported_by("ax_tui")) - {*sys.stdlib_module_names, "ax_tui", "compression"}
    providers = packages_distributions() | {"backports": ["backports.zstd"]}
    undeclared = {
        module
        for module in foreign
        if declared.isdisjoint(map(canonical, providers.get(module, [module])))
    }
    assert "click" in foreign
    assert undeclared == set()
