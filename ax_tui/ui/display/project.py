"""A checkout's context, the checks that it is owed, and the audit of its set-up."""

import re
from collections import Counter
from collections.abc import Iterator

from rich.text import Text

from ax_tui.core import times
from ax_tui.core.paths import tilde
from ax_tui.core.text import code, count, one_line, series
from ax_tui.knowledge.project.audit import Audited
from ax_tui.knowledge.project.context import Context
from ax_tui.knowledge.project.harness import Harness
from ax_tui.knowledge.project.verify import Report, Verification
from ax_tui.ui.display.evidence import cited_lines
from ax_tui.ui.display.text import Paragraph, bullets, facts, line, literal, section, with_code

MAX_LISTED = 8
_RESULTS = {
    "passed": ("✓ passed  ", "green"),
    "failed": ("✗ failed  ", "red"),
    "partial": ("· in part ", "yellow"),
    "unclear": ("· unclear ", "yellow"),
    "not_run": ("· not run ", "yellow"),
}
_STATUSES = {
    "broken": ("Broken", "red"),
    "stale": ("Stale", "red"),
    "followed": ("Followed", "green"),
    "never_relevant": ("Never relevant", "yellow"),
    "not_checkable": ("Not checkable", ""),
}


def _run_from(command: str, folder: str) -> str:
    return code(command) + (f" from {code(folder + '/')}" if folder else "")


def context_lines(context: Context) -> Iterator[Paragraph]:
    yield line(tilde(context.scope.checkout or context.scope.label), "bold")
    stack = (
        f"{' with '.join(dict.fromkeys(filter(None, (manifest.language, manifest.tool))))} ({manifest.path})"
        for manifest in context.stack
    )
    yield from section("Stack", bullets(list(stack)[:12]))
    git = context.git
    changed = f"Changed: {series(git.changed, 8)}" if git.changed else "Nothing is uncommitted"
    state = [git.problem] if git.problem else [f"On {git.branch or 'no branch'}. {changed}."]
    yield from section(
        "Git", bullets([*state, *(f"{commit.sha[:7]} {commit.subject}" for commit in git.commits)])
    )
    known = (
        f"{_run_from(known.command, known.folder)} ({count(known.sessions, 'session')})"
        for known in context.commands
    )
    yield from section("Commands that have worked here", bullets(known))
    kinds = {known.kind for known in context.commands}
    declared = (
        _run_from(command, manifest.folder)
        for manifest in context.stack[:12]
        for kind, command in manifest.checks.items()
        if kind not in kinds
    )
    yield from section("Checks in the manifests, not yet seen to work", bullets(declared))
    yield from section("Lessons that the user accepted", bullets(context.lessons.values()))
    friction = (
        f"{insight.label} ({count(int(str(insight.facts['sessions'])), 'session')})"
        for insight in context.friction
    )
    yield from section("Recent friction, quoted from transcripts", bullets(friction))


def verification_lines(found: Report) -> Iterator[Paragraph]:
    owed = sum(check.status != "passed" for check in found.checks)
    if not found.changed:
        yield line("Nothing is uncommitted. To include commits, add `--base BRANCH`.", "bold")
    elif owed:
        yield line(f"Not verified: {count(owed, 'check')} still to pass.", "bold yellow")
    elif found.checks and found.unchecked:
        yield line(
            "The known checks have passed, but none of them covers some of the changes.", "bold"
        )
    elif found.checks:
        yield line("Every check that ax knows of has passed since the last edit.", "bold green")
    else:
        yield line(
            "ax knows of no check for these changes."
            if found.unchecked
            else "Only prose has changed.",
            "bold",
        )
    if found.changed:
        yield facts(f"Changed: {series(found.changed, 8)}")
    yield from section("Checks", map(_check, found.checks))
    yield from section(
        "No known check",
        [Paragraph(literal(series(found.unchecked, 8)))] if found.unchecked else [],
    )


def _check(check: Verification) -> Paragraph:
    ran = ""
    if check.run:
        other = f" as {code(check.run.typed)}" if check.run.typed != check.command else ""
        hidden = ". A pipe or a later command hid its result" if check.status == "unclear" else ""
        ran = f" · run {times.brief(check.run.at)}{other}{hidden}"
    covers = f" · runs {series(list(map(code, check.covers)))}" if check.covers else ""
    text = Text.assemble(
        with_code(_run_from(check.command, check.folder)),
        literal(f" {check.reason}{covers}{ran}", "dim"),
    )
    return Paragraph(text, Text(*_RESULTS[check.status]))


def harness_lines(harness: Harness, is_full: bool) -> Iterator[Paragraph]:
    kinds = Counter(audited.kind for audited in harness.items)
    if not kinds:
        yield line(f"Found no guidance, skill or hook for {harness.scope.label}.")
        return
    parts = series([count(number, kind) for kind, number in sorted(kinds.items())])
    yield line(f"{parts}: about {harness.tokens:,} tokens in every session", "bold")
    basis = (
        f"judged by {count(harness.sessions, 'session')}"
        if harness.sessions
        else "no session to go by yet"
    )
    yield facts(harness.scope.label, basis)
    unread = (f"{tilde(path)}. {why}" for path, why in harness.never_loaded.items())
    yield from section("Files that reach no session: see `ax doctor`", bullets(unread), "bold red")
    for status, every in harness.by_status.items():
        items = [each for each in every if is_full or each.path not in harness.never_loaded]
        title, style = _STATUSES[status]
        heading = f"{title}: {len(items):,}, costing {count(sum(audited.tokens for audited in items), 'token')}"
        shown = (
            items
            if is_full or status in ("broken", "stale")
            else items[: 0 if status == "not_checkable" else MAX_LISTED]
        )
        body = [
            *(paragraph for item in shown for paragraph in _item(item, harness)),
            *_by_file(items[len(shown) :]),
        ]
        yield from section(heading, body, f"bold {style}")
    if harness.by_status["broken"]:
        yield line()
        yield line(
            "A rule that keeps being broken needs a guard, or plainer words: see `ax improve list`.",
            "dim",
        )


def _item(item: Audited, harness: Harness) -> Iterator[Paragraph]:
    path = tilde(item.path.removeprefix(f"{harness.scope.checkout}/"))
    where = f"{path}:{item.line}" if item.line else f"{item.kind} · {path}"
    note = literal(f"\n{where} · {count(item.tokens, 'token')} · {item.detail}", "dim")
    yield Paragraph(Text.assemble(with_code(one_line(item.text, 160)), note), Text("• "))
    if item.status == "broken":
        yield from cited_lines(
            [citation._replace(quote=one_line(citation.quote, 80)) for citation in item.evidence],
            "  ",
            False,
        )


def _by_file(items: list[Audited]) -> Iterator[Paragraph]:
    for path, number in Counter(map(_home_of, items)).most_common():
        tokens = sum(audited.tokens for audited in items if _home_of(audited) == path)
        yield line(f"{number:,} in {tilde(path)}, {count(tokens, 'token')}", lead="• ")
    if items:
        yield line("`--full` lists these.", "dim")


def _home_of(item: Audited) -> str:
    """A skill has a file to itself, so it goes by the folder of skills."""
    return re.sub(r"/[^/]+(?:/SKILL)?\.md$", "", item.path) if item.kind == "skill" else item.path
