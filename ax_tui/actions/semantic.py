"""Turn grouping by meaning on or off."""

from ax_tui.clients.models import embeddings
from ax_tui.core.locks import lock
from ax_tui.loop.catch_up import catch_up
from ax_tui.store.database import graph
from ax_tui.store.graph import phrases, queues, sessions


def is_on() -> bool:
    return embeddings.is_ready()


def switch(on: bool) -> None:
    """Sentences are grouped afresh. Lessons keep their ids, and decisions stand."""
    embeddings.download() if on else embeddings.remove()
    with lock("catch-up"), graph.writing():
        phrases.clear()
        queues.analyse_afresh(sessions.all_numbers())
    catch_up()
