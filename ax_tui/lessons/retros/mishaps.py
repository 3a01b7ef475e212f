"""What went wrong in a session, apart from the red tests and wrong guesses that are only the work."""

from ax_tui.core.findings import Friction
from ax_tui.core.text import code, count, series

MAX_TOLD = 4
# With no fix, and no word of the command to blame, an error has to be this stubborn.
MIN_REPEATS = 3
# A longer account is mostly arguments, so its command is cut down to its first words.
MAX_PROBLEM = 130


def mishaps(frictions: list[Friction]) -> list[str]:
    """One line for each fix, and then one for each cause that has none, the most repeated first."""
    groups: dict[str, list[Friction]] = {}
    for friction in frictions:
        if friction.is_told and friction.kind == "error" and (friction.cause or friction.remedy):
            groups.setdefault(friction.cause or problem_of(friction), []).append(friction)
    worth = [group for group in groups.values() if _fixed(group) or not _is_the_work(group)]
    worth.sort(key=lambda group: (not _fixed(group), -len(group)))
    by_fix: dict[str, list[list[Friction]]] = {}
    for group in worth:
        fixed = _fixed(group)
        by_fix.setdefault(_remedy(fixed) if fixed else problem_of(group[0]), []).append(group)
    lines = [_line(*alike) for alike in by_fix.values()]
    if len(lines) > MAX_TOLD + 1:
        lines[MAX_TOLD:] = [f"…and {len(lines) - MAX_TOLD} more, in the transcript"]
    return lines


def problem_of(friction: Friction) -> str:
    """The words with which its line begins."""
    failure = friction.failure
    if len(friction.problem) <= MAX_PROBLEM or not (failure and failure.line):
        return friction.problem
    verb = "was refused" if failure.symptom == "refused" else "failed"
    return f"{_name(friction)} {verb} with {code(failure.line, 90)}"


def _name(friction: Friction) -> str:
    program, *rest = (friction.failure.start if friction.failure else ()) or ("",)
    return code(" ".join([program.rpartition("/")[2], *rest]), 50)


def _fixed(group: list[Friction]) -> Friction | None:
    return next((friction for friction in group if friction.remedy), None)


def _is_the_work(group: list[Friction]) -> bool:
    """Whether an edit mended it, it tried out a program by its path, or it was a passing slip."""
    failures = [friction.failure for friction in group if friction.failure]
    if any(failure.ending == "edit" or "/" in "".join(failure.start[:1]) for failure in failures):
        return True
    return len(group) < MIN_REPEATS and all(
        failure.telltale is None and failure.symptom != "refused" for failure in failures
    )


def _line(group: list[Friction], *fixed_alike: list[Friction]) -> str:
    fixed = _fixed(group)
    times = f" ({count(len(group), 'time')})" if len(group) > 1 else ""
    if fixed is None:
        return problem_of(group[0]) + times
    names = dict.fromkeys(_name(_fixed(each) or each[0]) for each in fixed_alike)
    others = series([name for name in names if name != _name(fixed)])
    likewise = f". The same fix helped {others}" if others else ""
    return f"{problem_of(fixed)}{times}; {_remedy(fixed)}{likewise}"


def _remedy(friction: Friction) -> str:
    """Only what changed, where the whole command would hide that."""
    changes = friction.failure.changes if friction.failure else []
    if len(changes) == 1 and changes[0].kind in ("variable", "options"):
        old, new = (" ".join(words) for words in (changes[0].old, changes[0].new))
        if new or old:
            return (
                f"it worked with {code(new, 70)}" if new else f"it worked without {code(old, 70)}"
            )
    return friction.remedy
