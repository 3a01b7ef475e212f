"""Correct the user's own guidance and skills, where they teach a lesson's mistake or lack a step."""

from pathlib import Path

from msgspec import Struct

from ax_tui.clients.setup.guidance import guidance_files
from ax_tui.clients.setup.hiding import loss_from
from ax_tui.clients.setup.installed_skills import project_skills, user_skills
from ax_tui.core import utf8
from ax_tui.core.documents import MAX_BYTES
from ax_tui.core.findings import Draft
from ax_tui.core.markdown import spans_in
from ax_tui.fixes.writing.homes import entry_beside, jobs_in
from ax_tui.fixes.writing.outline import Outline
from ax_tui.fixes.writing.wrong_lines import wrong_lines
from ax_tui.store.edits.edit import Edit, correct_lines, resolved
from ax_tui.store.edits.pending import Pending


class Corrections(Struct):
    """`left` are the wrong lines of each file that cannot be rewritten safely, counted from 0."""

    edits: list[Edit] = []
    left: dict[Path, list[int]] = {}


def own_guidance(checkout: Path | None) -> list[Path]:
    return _in_scope(guidance_files(str(checkout) if checkout else None), checkout)


def own_skills(checkout: Path | None) -> list[Path]:
    """Not those that come with a plugin, a client or ax, which an update would overwrite."""
    skills = project_skills(str(checkout)) if checkout else user_skills()
    own = (
        resolved(skill.path)
        for skill in skills
        if skill.scope != "plugin" and not skill.is_shipped and ".system" not in skill.path.parts
    )
    return _in_scope(list(dict.fromkeys(own)), checkout)


def _in_scope(files: list[Path], checkout: Path | None) -> list[Path]:
    """What holds in one project changes no file that others load. `.ax/` is written from records."""
    root = resolved(checkout) if checkout else Path("/")
    return [
        file
        for file in files
        if file.is_relative_to(root)
        and not file.is_relative_to(root / ".ax")
        and file.suffix.lower() == ".md"
        and 0 < file.stat().st_size < MAX_BYTES
        and file.stat().st_mode & 0o222
    ]


def corrections(
    draft: Draft, files: list[Path], checkout: Path | None, earlier: list[Edit]
) -> Corrections:
    found = Corrections()
    for file in files if draft.check or draft.over else ():
        content = Pending(earlier).content(file)
        if not (content and utf8.is_text(content)):
            continue
        wrong = wrong_lines(Outline(content), draft)
        right = {each.number: each.right for each in wrong if each.right}
        edit = correct_lines(file, content, right)
        if right and not loss_from([*found.edits, edit], checkout, earlier):
            found.edits.append(edit)
            wrong = [each for each in wrong if not each.right]
        if wrong:
            found.left[file] = [each.number for each in wrong]
    return found


def notes_beside(
    found: Corrections, words: str, checkout: Path | None, earlier: list[Edit]
) -> list[Edit]:
    """The lesson, once in each file, after the first wrong line that stays."""
    edits: list[Edit] = []
    so_far = [*earlier, *found.edits]
    for file, lines in found.left.items():
        edit = entry_beside(file, Pending(so_far).content(file), words, lines[0])
        if not loss_from([*edits, edit], checkout, so_far):
            edits.append(edit)
    return edits


def missing_steps(draft: Draft, skill: bytes | None) -> list[tuple[int, str]]:
    """The steps whose commands a skill lacks, each with the line that it should follow.

    A skill that shares no command with them may do the job in another way, so it lacks none.
    """
    snippets = Outline(skill).snippets
    steps = [(step, jobs_in([s for s in spans_in(step) if " " in s])) for step in draft.steps]
    lines = [
        next((each.line for each in snippets if jobs & jobs_in([each.code])), None)
        for _, jobs in steps
    ]
    shared = [line for line in lines if line is not None]
    if not shared:
        return []
    missing, anchor, label = dict[int, list[str]](), shared[0], "Before this"
    for (step, jobs), line in zip(steps, lines, strict=True):
        if line is not None:
            anchor, label = line, "Then"
        elif jobs:
            words = " ".join(step.split()).rstrip(".")
            missing.setdefault(anchor, []).append(f"{label}: {words}.")
    return [(line, " ".join(own)) for line, own in sorted(missing.items())]
