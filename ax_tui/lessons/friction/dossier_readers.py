"""Know a session that has read a dossier. It only repeats what others showed, so it is no witness."""

from ax_tui.core.receipts import ax_arguments
from ax_tui.history.session.timeline import Timeline

DOSSIER_MARK = "# ax reflect: "


def has_read_a_dossier(timeline: Timeline) -> bool:
    """By running the command, or by being handed its output as a prompt."""
    if any(
        event.kind in ("prompt", "brief") and DOSSIER_MARK in event.text
        for event in timeline.events
    ):
        return True
    return any(
        ax_arguments(command.argv)[:2] in (["reflect", "dossier"], ["reflect", "submit"])
        for call in timeline.calls
        if "reflect" in call.text
        for command in timeline.commands(call)
    )
