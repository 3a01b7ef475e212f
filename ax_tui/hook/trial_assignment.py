"""Keep a session's sub-agents, resumes and forks in its own arm of each trial."""

from __future__ import annotations

from ax_tui.hook import files
from ax_tui.hook.caller import hook_code
from ax_tui.hook.loading import read_start
from ax_tui.hook.priming import holds_text
from ax_tui.hook.trials import is_withheld

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ax_tui.hook.files import Json


def withheld_from(folder: str, client: str, trials: list[Json], payload: Json) -> set[int]:
    """The trials whose lessons this session must not be given.

    A sub-agent's payload names its root, and a resume keeps its id. A fork has a new one.
    """
    session, transcript = payload["session_id"], str(payload.get("transcript_path"))
    with files.SessionState(folder, session) as state:
        is_copy = payload.get("source") in ("fork", "resume")
        root = state.get("root", None if is_copy else session)
    if root is None and (origin := hook_code(client).forked_from(transcript)):
        with files.SessionState(folder, origin) as state:
            root = state.get("root", origin)
    with files.SessionState(folder, session) as state:
        state["root"] = root
    if root:
        return {trial["experiment"] for trial in trials if is_withheld(trial["trial"], root)}
    # No origin is named, but the copied history has the lesson if the origin had it.
    history = read_start(transcript)
    return {trial["experiment"] for trial in trials if not holds_text(history, trial["text"])}


def note_treated(folder: str, trials: list[Json], reached: dict[int, str], payload: Json) -> None:
    """Keep the trials in whose treated half this session began, as only those may give it a hint."""
    session, source = payload["session_id"], payload.get("source")
    with files.SessionState(folder, session) as state:
        if "treated" in state or source == "compact":
            return
        root = state.get("root")
    ways = {trial["experiment"]: reached.get(trial["experiment"]) for trial in trials}
    if source not in ("fork", "resume"):
        treated = [number for number, way in ways.items() if way in ("hook", "armed")]
    elif root:
        with files.SessionState(folder, root) as state:
            treated = state.get("treated", [])
    else:  # What is not withheld from a copy of unknown origin is in its history.
        treated = [number for number, way in ways.items() if way not in ("withheld", "file")]
    with files.SessionState(folder, session) as state:
        state["treated"] = treated
