"""A command that the client's sandbox stopped. It becomes advice, for the agent and the person."""

import re
from collections import Counter
from collections.abc import Iterator

import msgspec
from msgspec import Struct

from ax_tui.core.findings import Draft, Friction, Witnessed, witnesses
from ax_tui.core.text import code, series
from ax_tui.friction import commands as cmd
from ax_tui.friction.diagnosis import MISUSE, signature_of
from ax_tui.friction.repairs import is_escalated
from ax_tui.friction.timeline import Timeline, tokens_of
from ax_tui.friction.wording import any_of, check_of, commonest, literal, slug

NAME = "sandbox"
CALLS_AHEAD = 8
# What was blocked: how to know it, how to say it, and what the person could allow.
_BARRIERS = {
    "port": (r"bind|listen", "opening a local port", "local ports"),
    "network": (
        r"resol|such host|connect|unreachable|ENOTFOUND|EAI_AGAIN|x509|tls",
        "the network",
        "those hosts",
    ),
    "git": (r"\.git/", "writing to `.git`", "writes to `.git`"),
    "files": (r"", "files outside the project", "those folders"),
}
_GIST = re.compile(
    r"(?i:(?:bind: |listen EPERM: )?operation not permitted|could not resolve host\w*|no such host"
    r"|getaddrinfo \w+|error connecting to \S+|read-only file system)"
)


class Block(Struct):
    barrier: str
    start: tuple[str, ...]
    line: str
    worked_outside: bool
    is_codex: bool
    is_sole_suspect: bool


def detect(timeline: Timeline) -> Iterator[Friction]:
    for position, call in enumerate(timeline.calls):
        diagnosis = timeline.diagnosis(call) if call.output else None
        if (
            diagnosis is None
            or diagnosis.symptom in (*MISUSE, "work", "unclear")
            or is_escalated(call)
        ):
            continue
        culprit = diagnosis.suspects[0]
        later = [
            each for each in timeline.calls[position + 1 :][:CALLS_AHEAD] if is_escalated(each)
        ]
        worked = any(
            cmd.head(command) == cmd.head(culprit)
            and (diagnosis.symptom == "blocked" or command.argv == culprit.argv)
            for each in later
            if timeline.succeeded(each)
            for command in timeline.commands(each)
        )
        if cmd.is_text_tool(culprit) or not (worked or diagnosis.symptom == "blocked"):
            continue
        barrier = next(
            name for name, (hint, _, _) in _BARRIERS.items() if re.search(hint, diagnosis.line)
        )
        gist = _GIST.search(diagnosis.line)
        block = Block(
            barrier,
            (cmd.program(culprit), *cmd.head(culprit)[1:]),
            gist[0] if gist else diagnosis.line,
            worked,
            call.name != "Bash",
            len(diagnosis.suspects) == 1,
        )
        shown = code(cmd.shown(culprit, timeline.cwd))
        friction = Friction(
            NAME,
            f"sandbox:{barrier}",
            call.key,
            call.at,
            f"{shown} failed with {code(diagnosis.line)}",
        )
        friction.wasted_tokens, friction.detail = tokens_of([call]), msgspec.to_builtins(block)
        if worked:
            friction.remedy = "it worked outside the sandbox"
            friction.advice = (
                f"Ask for approval to run {code(' '.join(block.start))} outside the sandbox"
            )
        yield friction


def draft(seen: list[Witnessed]) -> Draft | None:
    """The same errors come from a machine that is offline, so there must be a sign of a sandbox."""
    blocks = [msgspec.convert(each.friction.detail, Block) for each in seen]
    is_sandboxed = any(each.worked_outside for each in blocks) or (
        witnesses(seen) >= 3 and blocks[0].is_codex
    )
    if witnesses(seen) < 2 or not is_sandboxed:
        return None
    _, what, allowance = _BARRIERS[blocks[0].barrier]
    by_session = dict.fromkeys(
        (block.start, each.family) for block, each in zip(blocks, seen, strict=True)
    )
    usual = Counter(start for start, _ in by_session)
    proven = {each.start for each in blocks if each.worked_outside}
    blamed = {each.start for each in blocks if each.is_sole_suspect}
    ranked = sorted(blamed or usual, key=lambda start: (-usual[start], start not in proven, start))
    starts = [each for each in ranked if each in proven or usual[each] > 1][:3] or ranked[:1]
    names, line = (
        series([code(" ".join(each)) for each in starts]),
        commonest(each.line for each in blocks),
    )
    instruction = f"Ask for approval to run {names} outside the sandbox"
    errors = any_of(
        {"error": signature} for each in blocks[:30] if (signature := signature_of(each.line))
    )
    return Draft(
        title=instruction,
        text=f"The sandbox blocks {what}, so {names} can fail with {code(line, 110)}. That is not a fault in the code. "
        "When one needs that access, request approval for an escalated run at once, and do not retry it inside.",
        name=slug("when the sandbox blocks", blocks[0].barrier),
        when=f"before running {names}",
        steps=[
            f"Decide whether the command needs {what}.",
            "If it does, request approval to run that one command outside the sandbox, and say why.",
            "If approval is refused or cannot be given, stop and tell the user what could not be run.",
        ],
        check=check_of(
            any_of({"command": {"starts": list(map(literal, each))}} for each in starts), errors
        ),
        for_person=f"You could instead allow {allowance} in your client's sandbox settings. ax "
        f"never does that for you.",
    )
