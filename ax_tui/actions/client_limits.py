"""What ax cannot do with some agents, in the words that installing and the doctor share."""

from ax_tui.core import config
from ax_tui.core.clients import CLIENTS, HOOKS, PROGRAMS
from ax_tui.core.paths import Client
from ax_tui.core.text import series


def without_hooks(clients: list[Client]) -> list[str]:
    """A sentence, if there are any such."""
    if not (titles := [CLIENTS[each].title for each in clients if each not in HOOKS]):
        return []
    return [
        f"ax has no hooks for {series(titles)}. Those sessions are read when ax next runs. "
        "They get guidance and skills, but no hints, guards or trials."
    ]


def without_a_writer(clients: list[Client]) -> list[str]:
    """A sentence, if agents are to write retros and some cannot. A hook asks for each retro."""
    settings = config.load()
    able = HOOKS if settings.models.retro else PROGRAMS
    titles = [CLIENTS[each].title for each in clients if each not in able]
    if settings.retros.mode != "agent" or not titles:
        return []
    return [
        f"Sessions with {series(titles)} keep derived retros, and go to no model for them. "
        "`ax retro write ID --model MODEL` has one written."
    ]
