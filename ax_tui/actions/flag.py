"""Store a flagged incident and its learning, and propose that at once."""

from pathlib import Path

from ax_tui.actions.current_context import session_for_a_receipt, session_meant
from ax_tui.clients.models.backend import ModelError
from ax_tui.clients.models.choosing import model_for
from ax_tui.core import paths, receipts
from ax_tui.core.errors import AxError, UsageError
from ax_tui.core.findings import Author
from ax_tui.core.redaction import clean
from ax_tui.history.queries.sessions import SessionView
from ax_tui.knowledge.team import incidents, saving_reports
from ax_tui.knowledge.team.receipts import FlagReceipt
from ax_tui.knowledge.team.saving_reports import Flagged
from ax_tui.store import database


def flag(
    text: str, folder: Path, session_id: str | None, author: Author, model: str = ""
) -> Flagged:
    text, notes = _checked(text), []
    account, is_excluded = incidents.account_of(text), saving_reports.is_excluded(folder)
    session = None if is_excluded else session_meant(session_id)
    if model := model or ("" if is_excluded else _usual_model(session, author)):
        try:
            account = incidents.account_by_model(text, model)
        except ModelError as error:
            notes.append(f"It was read without a model. {error}")
    done = saving_reports.save_flag(text, account, saving_reports.scene_at(folder), session, author)
    done.notes[:0] = notes
    return done


def flag_by_receipt(text: str, folder: Path, session_id: str | None) -> Flagged:
    """For a sandbox, where nothing can be saved."""
    text = _checked(text)
    with database.rehearsing():
        session = session_for_a_receipt(session_id, folder)
        done = Flagged(
            receipt=receipts.issue(FlagReceipt(text, saving_reports.scene_at(folder), session))
        )
    try:
        saving_reports.draft_of(incidents.account_of(text))
    except AxError as error:
        done.notes.append(f"Nothing will be proposed. {error}")
    return done


def _usual_model(session: SessionView | None, author: Author) -> str:
    """An agent's report tells of its session. If that is not known, it may be any agent's."""
    if session:
        return model_for([session.client])
    return model_for([] if author == "user" else paths.present_clients())


def _checked(text: str) -> str:
    if len(text) > incidents.MAX_LENGTH:
        raise UsageError(
            f"The text has {len(text):,} characters, and {incidents.MAX_LENGTH:,} is the most. Shorten it."
        )
    return clean(text)
