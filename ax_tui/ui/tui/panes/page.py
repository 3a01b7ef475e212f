"""What the app asks of anything that has a tab."""

from textual.containers import Vertical
from textual.worker import Worker


class Page(Vertical):
    """`is_filling` holds until the worker has caught up for the first time."""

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

    def offers(self, action: str) -> bool:
        return hasattr(self, f"action_{action}") and bool(self.check_action(action, ()))
