"""The first screen: what ax found, what that has cost, and what to do next."""

from collections.abc import Iterator, Mapping

from rich.text import Text

from ax_tui.actions.overview import Overview
from ax_tui.core.text import compact, count
from ax_tui.fixes.proposals.detail import detail_of
from ax_tui.fixes.proposals.queue import ProposalView
from ax_tui.ui.display.proposals import sparkline_lines
from ax_tui.ui.display.text import Paragraph, line, literal, with_code

RUNNERS_UP = 3


def overview_lines(
    found: Overview, is_reading: bool, keys: Mapping[str, str]
) -> Iterator[Paragraph]:
    """`keys` has the key for each step that can be offered."""
    read = count(found.sessions, "session") + (
        f" in {count(found.projects, 'project')}" if found.projects else ""
    )
    if found.proposals:
        fixes = count(len(found.proposals), "fix", "fixes")
        yield line(
            f"ax has read {read}{' so far' if is_reading else ''}, and has {fixes} to propose.",
            "bold",
        )
        if found.wasted_tokens:
            cost = f"{count(found.wasted_calls, 'call')} and about {compact(found.wasted_tokens)} tokens"
            yield line(f"These mistakes have cost {cost}.")
        yield from _findings(found.proposals)
    elif is_reading:
        yield line(f"Reading your transcripts… {read} so far.", "bold")
    elif found.sessions:
        yield line(f"ax has read {read}, and has nothing to propose just now.", "bold")
        yield line("By itself, it proposes only what two sessions prove, or a rule that you gave.")
    else:
        yield line(
            "ax finds the mistakes that your coding agent repeats, and offers fixes.",
            "bold",
        )
        yield line()
        yield line(found.why_no_sessions)
    yield line()
    steps = {
        "reflect": f"Have your own model write lessons from {count(found.unreflected, 'session')}. It asks first",
        "review": "Review the top fix. You see the diff before anything is written",
        "verdicts": f"See whether {count(found.due, 'earlier fix', 'earlier fixes')} worked",
        "install": "Install the hooks: sessions then leave retros, and get your lessons",
        "demo": "Try the demo: an invented project in a temporary folder",
        "help": "See every key",
    }
    for step, key in keys.items():
        yield Paragraph(Text(steps[step]), Text(f"{key:>5}  ", "bold cyan"))


def _findings(proposals: list[ProposalView]) -> Iterator[Paragraph]:
    top, *others = proposals
    cost = f", costing {count(top.wasted_calls, 'call')}" if top.wasted_tokens else ""
    yield line()
    lead = Text("▌ ", "yellow")
    yield Paragraph(with_code(top.headline, "bold"), lead)
    yield Paragraph(
        literal(f"Seen in {count(top.sessions, 'session')}{cost} · {top.project}"), lead
    )
    yield from (
        Paragraph(paragraph.text, lead) for paragraph in sparkline_lines(detail_of(top).seen_at)
    )
    if others:
        yield line()
    for proposal in others[:RUNNERS_UP]:
        yield Paragraph(
            with_code(proposal.headline),
            Text(f"{count(proposal.sessions, 'session'):>13}  ", "dim"),
        )
