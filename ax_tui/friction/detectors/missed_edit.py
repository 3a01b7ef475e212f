"""Edits that keep missing for one cause: tabs. Any other miss is the work itself."""

import posixpath
from collections import Counter
from collections.abc import Iterator

from ax_tui.core.events import Event
from ax_tui.core.findings import Draft, Friction, Witnessed, witnesses
from ax_tui.core.text import code, series
from ax_tui.friction.timeline import Timeline, tokens_of
from ax_tui.friction.wording import check_of

NAME = "missed_edit"
MISS = "to replace not found"
CALLS_AHEAD = 12


def detect(timeline: Timeline) -> Iterator[Friction]:
    for position, call in enumerate(timeline.calls):
        if call.tool != "edit" or call.outcome != "failed" or MISS not in call.output:
            continue
        later = timeline.calls[position + 1 :][:CALLS_AHEAD]
        retry = next(
            (e for e in later if e.tool == "edit" and e.text == call.text and e.outcome == "ok"),
            None,
        )
        wasted = [call, *later[: later.index(retry) if retry else 0]]
        missed, matched = _old_text(call), _old_text(retry) if retry else ""
        same_words = bool(missed.split()) and missed.split()[:3] == matched.split()[:3]
        reindented = same_words and "\t" in matched and missed[:20] != matched[:20]
        inspected = any(
            word in each.text
            for each in later
            for word in ("cat -A", "od -c", "xxd", "cat -v", "cat -e")
        )
        if reindented or ("\t" in missed and inspected) or "\n\t" in missed:
            quote = f"An edit of {code(timeline.relative(call.text), 70)} missed on text that is indented with tabs"
            friction = Friction(NAME, "edit:tabs", call.key, call.at, quote, is_told=False)
            friction.wasted_calls, friction.wasted_tokens = len(wasted), tokens_of(wasted)
            friction.detail = {
                "type": posixpath.splitext(call.text)[1],
                "is_certain": reindented or inspected,
            }
            yield friction


def _old_text(call: Event) -> str:
    return str((call.arguments or {}).get("old_string", ""))


def draft(seen: list[Witnessed]) -> Draft | None:
    """In a project that uses tabs every miss has some, so whitespace must be shown to be the cause."""
    if witnesses([each for each in seen if each.friction.detail["is_certain"]]) < 2:
        return None
    types = [
        code(name)
        for name, _ in Counter(each.friction.detail["type"] for each in seen).most_common(3)
        if name
    ]
    steps = [
        "Copy the indentation from the file, leaving out the separator after Read's line number.",
        "Keep `old_string` short, and start it at the first character that is not whitespace.",
        "If it misses, do not guess another depth: look at the line with `od -c`.",
    ]
    return Draft(
        title="Match tab indentation exactly when editing",
        text=f"{series(types) or 'The'} files here are indented with tabs, and edits keep failing "
        f"with `String to replace not found`. " + " ".join(steps[:2]),
        name="when-editing-files-indented-with-tabs",
        when="before editing a file that is indented with tabs",
        steps=steps,
        check=check_of({"name": "Edit"}, {"error": MISS, "arguments": {"old_string": "*\t*"}}),
        symptom=MISS,
    )
