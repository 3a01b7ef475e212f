"""Where a line names a script, target or task that was renamed or is gone."""

import posixpath
import re
from collections.abc import Iterator

from ax_tui.core.lazy_regex import lazy
from ax_tui.core.text import code
from ax_tui.history.tasks.runners import RUNNERS, Runner
from ax_tui.knowledge.drift.claims import Claim, Mention, holds
from ax_tui.knowledge.drift.manifests import Loss, Manifests
from ax_tui.knowledge.drift.tree import Tree

_NAME = r"[A-Za-z](?:[\w:.-]*\w)?(?![\w/=*<{]|[:.-][\w*<{])"
_OPTION = r"(?:(?:-[CFw]|--(?:filter|prefix|cwd|dir)|workspace) +\S+|-[\w=./@-]+|\w+=\S+)"
_PROGRAMS = "|".join(program for runner in RUNNERS.values() for program in runner.programs)
_CALL = lazy(
    rf"(?<![\w.-])(?P<program>{_PROGRAMS})(?P<options>(?: +{_OPTION})*)"
    rf"(?P<run> +run(?:-script)?(?: +{_OPTION})*)? +(?P<names>{_NAME}(?: {_NAME})*)"
)
_SPAN = lazy(rf"`({_NAME})`")
_OF_A_SCRIPT = lazy(r"\b(?:script|target|task|recipe)s?\b", re.IGNORECASE)
_ENGLISH = frozenset(("make", "just", "task"))
# With no `run` before them, these are the package manager's own commands.
_BUILT_IN = frozenset(
    "install add remove update upgrade publish pack link audit version exec init create ci".split()
)
_BUILT_INTO = {"bun": ("test", "build"), "pdm": ("build", "lock", "sync")}
_NEEDS_NO_RUN = frozenset(("test", "start", "stop", "restart"))


def scripts_in(tree: Tree, manifests: Manifests, claim: Claim) -> Iterator[Mention]:
    for call in _CALL.finditer(claim.text):
        yield from _in_a_call(tree, manifests, claim, call)
    for span in _SPAN.finditer(claim.text):
        if ":" in span[1] or _OF_A_SCRIPT.search(claim.text):
            kinds = [runner for runner in RUNNERS.values() if manifests.holders(runner, span[1])]
            for runner in kinds or RUNNERS.values():
                if loss := _loss(manifests, runner, claim, span[1]):
                    mention = _mention(span.start(1), span.end(1), loss.renamed, loss)
                    if holds(tree, claim, mention, loss.last_commit, is_explicit=False):
                        yield mention


def _in_a_call(
    tree: Tree, manifests: Manifests, claim: Claim, call: re.Match[str]
) -> Iterator[Mention]:
    program, is_code = call["program"], claim.is_code_at(call.start())
    runner = next(each for each in RUNNERS.values() if program in each.programs)
    names = list(re.finditer(r"\S+", call["names"]))
    for found in names if runner.takes_several and is_code else names[:1]:
        name, start = found[0], call.start("names") + found.start()
        is_short = runner.has_commands and not call["run"]
        if is_short and (name in _BUILT_IN or name in _BUILT_INTO.get(program, ())):
            continue
        is_told = claim.text[: call.start()].lower().endswith("run ")
        if program in _ENGLISH and name.isalpha() and not (is_code or is_told):
            continue
        if call["options"] and manifests.holders(runner, name):
            continue
        if not (loss := _loss(manifests, runner, claim, name)):
            continue
        if not loss.renamed:
            # A runner with no such script may run the program of that name.
            if program != "npm" and runner.has_commands and loss.does.split()[:1] == [name]:
                continue
            mention = _mention(call.start(), start + len(name), None, loss)
        else:
            needs_run = is_short and (
                loss.renamed in {*_BUILT_IN, *_BUILT_INTO.get(program, ())}
                or (program == "npm" and loss.renamed not in _NEEDS_NO_RUN)
            )
            mention = _mention(start, start + len(name), "run " * needs_run + loss.renamed, loss)
        if holds(tree, claim, mention, loss.last_commit, is_explicit=is_code):
            yield mention


def _loss(manifests: Manifests, runner: Runner, claim: Claim, name: str) -> Loss | None:
    """From the manifest nearest the document, or one whose folder the text names."""
    near = "\n".join([*claim.above, claim.text])

    def is_above(manifest: str) -> bool:
        return f"/{claim.path}".startswith(posixpath.join("/", posixpath.dirname(manifest), ""))

    def is_named(manifest: str) -> bool:
        folder = posixpath.basename(posixpath.dirname(manifest))
        return bool(folder and re.search(rf"\b{re.escape(folder)}\b", near, re.IGNORECASE))

    holders = manifests.holders(runner, name)
    if any(map(is_named, holders)):
        return None
    paths = manifests.paths(runner)
    above = sorted(filter(is_above, paths), key=len, reverse=True)
    for path in [*filter(is_named, paths), *above]:
        if path in holders:
            return None
        if loss := manifests.lost_scripts(runner, path).get(name):
            return loss if loss.renamed or not holders else None
    return None


def _mention(start: int, end: int, new: str | None, loss: Loss) -> Mention:
    change = f"became {code(loss.renamed)}" if loss.renamed else "is gone"
    evidence = (
        f"The script {code(loss.name)} {change}: {loss.path} last had it in {loss.last_commit[:7]}"
    )
    return Mention(
        start, end, new, f"script {loss.path} {loss.name} {loss.renamed or ''}", evidence
    )
