"""Put a lesson into guidance with the least change: correct, else import, else add a line."""

from collections.abc import Collection, Iterator
from pathlib import Path

from msgspec.structs import replace

from ax_tui.clients.setup import placement
from ax_tui.core import git
from ax_tui.core.checks.builders import Predicate
from ax_tui.core.findings import Draft
from ax_tui.core.paths import Client
from ax_tui.core.redaction import clean
from ax_tui.fixes.experiments.safety_rules import is_about_safety
from ax_tui.fixes.proposals import artifacts
from ax_tui.fixes.proposals.coverage import SetUp
from ax_tui.fixes.writing import own_files
from ax_tui.fixes.writing.homes import entry_at_home, entry_beside
from ax_tui.lessons.learning.audience import only_client
from ax_tui.lessons.rulebook.predicates import EDIT
from ax_tui.store.edits.edit import Edit
from ax_tui.store.edits.splices import Splice


def guidance_edits(
    lesson: str,
    draft: Draft,
    checkout: Path | None,
    clients: list[Client],
    earlier: list[Edit],
    kept: list[Splice],
    leave_alone: Collection[Path],
) -> list[Edit]:
    """`kept` are the lines that this lesson has corrected already."""
    only, words = only_client(lesson, draft), artifacts.marked_words(draft, lesson)
    # What fails in one client's sandbox is still right for the others.
    files = [] if only else own_files.own_guidance(checkout) + own_files.own_skills(checkout)
    found = own_files.corrections(
        draft, [f for f in files if f not in leave_alone], checkout, earlier
    )
    edits = found.edits + own_files.notes_beside(found, words, checkout, earlier)
    corrected = kept + [each for edit in found.edits for each in Splice.all_of(edit)]
    lines = [each.correction for each in corrected]
    if draft.is_only_a_command:
        clients = [
            client
            for client in clients
            if not any(placement.is_loaded(checkout, client, earlier + edits, *it) for it in lines)
        ]
    rule = ""
    if checkout and not (edits or kept or only):
        edits, clients, rule = _imports(draft, checkout, clients, earlier)

    def add(file: Path, content: bytes | None, entry: str) -> Edit:
        own = {each.inserted.strip() for each in corrected if each.path == str(file)}
        for number, line in enumerate((content or b"").splitlines()):
            if line.strip() in own:
                return entry_beside(file, content, entry, number)
        return entry_at_home(file, content, entry, draft)

    globs = _paths_of(draft, checkout) if checkout else []
    path_rule = (globs, lesson) if globs else None
    edits += placement.entry_edits(checkout, clients, words, earlier + edits, only, add, path_rule)
    return [replace(edit, relies_on=rule) for edit in edits if edit.path not in leave_alone]


def _imports(
    draft: Draft, checkout: Path, clients: list[Client], earlier: list[Edit]
) -> tuple[list[Edit], list[Client], str]:
    """For a rule of the user's that some client never loads: the imports, who is left, and the rule."""
    file, rule = SetUp(str(checkout)).written_rule(draft) or (checkout, "")
    if not rule or clean(rule) != rule:
        return [], clients, ""
    without = [each for each in clients if not placement.is_loaded(checkout, each, earlier, rule)]
    if not without:  # The user has asked for the line all the same.
        return [], clients, ""
    edits = {each: placement.import_edit(checkout, each, file, rule, earlier) for each in without}
    return list(filter(None, edits.values())), [each for each in without if not edits[each]], rule


def _paths_of(draft: Draft, checkout: Path) -> list[str]:
    """The globs of a lesson that is only about editing certain files.

    Such a rule comes after a file is read, which is too late for a safety rule, or for a ban on
    a file that is not there yet.
    """
    if not draft.check or is_about_safety(draft) or draft.check["when"] != EDIT:
        return []
    patterns = list(_patterns_in(draft.check["mistake"]))
    if not all(patterns):
        return []
    globs = [each.removesuffix("/*") + "/**" * each.endswith("/*") for each in patterns]
    try:
        return [f"**/{each}" for each in globs if git.files_named(str(checkout), each)]
    except git.GitError:
        return []


def _patterns_in(predicate: Predicate) -> Iterator[str]:
    """An empty one for each alternative that is not about a path."""
    if "any" in predicate and "path" not in predicate:
        for option in predicate["any"]:
            yield from _patterns_in(option)
    else:
        yield predicate.get("path", "")
