"""Whether a written command is a lesson's mistake, and how it would be written instead."""

import re

from ax_tui.core.checks.matcher import Step, Watch, can_guard
from ax_tui.core.findings import Draft
from ax_tui.core.markdown import spans_in
from ax_tui.core.publishing import STAND_IN
from ax_tui.core.shell import parser as shell
from ax_tui.core.shell.parser import Command


def mistakes_in(code: str, draft: Draft) -> list[Command]:
    return [command for command in shell.parse(code) if _is_the_mistake(command, draft)]


def _is_the_mistake(command: Command, draft: Draft) -> bool:
    over, prefer = draft.over.split(), draft.prefer.split()
    if len(prefer) >= len(over) > 0 and command.argv[: len(prefer)] == prefer:
        return False
    if not draft.check:
        return bool(over) and command.argv[: len(over)] == over
    step = Step("shell", " ".join(command.typed), commands=[command])
    applies, is_wrong = Watch(draft.check).see(step)
    if can_guard(draft.check):
        return is_wrong
    return applies and bool(over) and command.argv[: len(over)] == over


def put_right(code: str, draft: Draft) -> str | None:
    """None unless the lesson leaves no doubt how each mistake in it should read."""
    for command in mistakes_in(code, draft):
        words = r"\s+".join(map(re.escape, command.typed))
        found = list(re.finditer(rf"(?:^|(?<=[\s;&|(])){words}(?=$|[\s;&|)])", code.split(" #")[0]))
        # In another folder, or with another PATH, the command may well work.
        if len(found) != 1 or command.folder or "PATH" in command.env:
            return None
        right = _restarted(command, found[0][0], draft) or _completed(command, found[0][0], draft)
        if right is None or STAND_IN in right:
            return None
        code = code[: found[0].start()] + right + code[found[0].end() :]
    return None if mistakes_in(code, draft) else code


def _restarted(command: Command, written: str, draft: Draft) -> str | None:
    """Another program may not have this one's subcommands and options, so the lesson must name them."""
    over = draft.over.split()
    # The user may have reworded the lesson, and a spoken preference is kept in lower case.
    spelt = re.search(rf"(?i)(?<![\w-]){re.escape(draft.prefer)}(?![\w-])", draft.text)
    if not (over and draft.prefer and spelt) or command.typed[: len(over)] != over:
        return None
    prefer, rest = spelt[0].split(), command.typed[len(over) :]
    right = spelt[0] + re.sub(r"\s+".join(map(re.escape, over)), "", written, count=1)
    is_the_same_program = list(map(_program, prefer[-len(over) :])) == list(map(_program, over))
    is_unwrapped = over[-len(prefer) :] == prefer
    is_named = any(span.split() in (prefer + rest, over + rest) for span in spans_in(draft.text))
    is_one_job = len(over) > 1 and not rest
    return right if is_the_same_program or is_unwrapped or is_named or is_one_job else None


def _program(word: str) -> str:
    """Without its folder and its version."""
    return word.rpartition("/")[2].rstrip("0123456789.") or word


def _completed(command: Command, written: str, draft: Draft) -> str | None:
    """With the variable or the option that a proven lesson says is lacking."""
    if draft.over or draft.author != "ax" or not draft.symptom or command.launchers:
        return None
    lacking = next(iter(spans_in(draft.title)), "")
    if re.match(r"[A-Za-z_]\w*=", lacking):
        return f"{lacking} {written}"
    is_open_ended = "--" in command.argv or written.endswith("\\")
    # The line may give the option another value, or turn it off.
    is_at_odds = not _options(lacking.split()).isdisjoint(_options(command.argv))
    is_plain = lacking.startswith("-") and not (is_open_ended or is_at_odds)
    return f"{written} {lacking}" if is_plain else None


def _options(words: list[str]) -> set[str]:
    return {re.sub(r"^--no-|^-+|=.*", "", word) for word in words if word.startswith("-")}
