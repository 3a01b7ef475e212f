"""What the app asks of anything that has a tab."""

from typing import TYPE_CHECKING, cast

from textual.containers import Vertical
from textual.worker import Worker

from ax_tui.ui.tui.messages import Acted

if TYPE_CHECKING:
    from ax_tui.history.queries.scope import Scope
    from ax_tui.ui.tui.app import AxApp


class Page(Vertical):
    """`is_filling` holds until the worker has caught up for the first time."""

    scope: "Scope | None" = None

    def __init__(self, name: str, is_filling: bool) -> None:
        super().__init__(id=name)
        self.is_filling = is_filling

    def on_worker_state_changed(self, event: Worker.StateChanged) -> None:
        self.app.post_message(Worker.StateChanged(event.worker, event.state))

    def reload(self) -> object:
        """Bring it up to date in the background."""
        raise NotImplementedError

    def enter(self, key: str | None = None) -> None:
        """Take the focus, and show what can be shown at once, with this row selected."""
        raise NotImplementedError

    def reload_now(self, select: str | None = None) -> None:
        self.reload()

    @property
    def ax(self) -> "AxApp":
        return cast("AxApp", self.app)

    def acted(self, acted: Acted) -> None:
        """Not by a message, which an undo key that is already on its way would overtake."""
        self.ax.remember(acted)
        self.reload_now(acted.select)

    def offers(self, action: str) -> bool:
        return hasattr(self, f"action_{action}") and bool(self.check_action(action, ()))
