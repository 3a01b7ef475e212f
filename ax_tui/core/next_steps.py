"""What to tell the user to do next: a command in the shell, and its own key in the app.

A message names the step, and the front end that is running decides the words. What only a command
can do has no row here, and is named as that command everywhere.
"""

from collections.abc import Callable
from contextvars import ContextVar

# In the app's words, `{group.action}` is the key that the user has for that action.
_STEPS = {
    "install": ("run `ax install`", "install the hooks with `{start.install}`"),
    "install_one": ("with --client, another client can go ahead", "mend that, and try again"),
    "ingest": ("run `ax ingest`", "ax will read it"),
    "reflect": ("run `ax reflect`", "press `{app.reflect}`"),
    "reflect_on_one": ("name one with --repo", "choose one with `{pane.project}` in Patterns"),
    "name_a_server": (
        "name a server with --model or `ax config models.reflect URL`",
        "name a server with `ax config models.reflect URL`",
    ),
    "see_sessions": ("`ax sessions list --all` shows", "Sessions (`{app.sessions}`) shows"),
    "see_proposals": (
        "`ax improve list --status all` shows",
        "`{proposals.view}` in Proposals shows",
    ),
    "see_experiments": ("`ax improve verdict` lists", "Experiments (`{app.experiments}`) lists"),
    "see_lessons": ("`ax lessons list --all` has", "Lessons (`{app.lessons}`) has"),
    "open_turn": ("`ax sessions show ID#TURN` opens one", "choose one, and press `{reader.open}`"),
    "open_proposal": ("`ax improve show ID`", "see Proposals (`{app.proposals}`)"),
    "open_fix": (
        "`ax improve show SIG` opens its proposal",
        "Patterns (`{app.patterns}`) has its fix",
    ),
    "preview_lesson": ("run `ax improve accept ID`", "press `{lessons.open}`"),
    "edit_lesson": ("`ax lessons edit ID`", "`{lessons.edit}` in Lessons"),
    "add_lesson": ("`ax flag`", "`{lessons.add}` in Lessons"),
    "undo_accept": ("run `ax improve undo ID`", "press `{experiments.undo}` on it in Experiments"),
    "undo_retire": ("`ax improve undo ID`", "`{proposals.reopen}` among the rejected proposals"),
    "choose_form": ("use --form guidance or skill", "choose the form `guidance` or `skill`"),
    "choose_project": (
        "use --scope project, or another --form",
        "choose the scope `project`, or another form",
    ),
    "choose_user": (
        "name its checkout with --repo DIR, or use --scope user",
        "accept it with the scope `user`",
    ),
    "choose_checkout": (
        "name a checkout with --repo DIR",
        "start ax in the project that it is for, or keep the scope `user`",
    ),
}
_with_keys: ContextVar[Callable[[str], str] | None] = ContextVar("with_keys", default=None)


def name_keys(with_keys: Callable[[str], str]) -> None:
    """From now on, in this task and in all that it starts."""
    _with_keys.set(with_keys)


def step(name: str, about: str = "ID", *, leads: bool = False) -> str:
    """`about` is the id that the command takes. One that `leads` starts a sentence."""
    in_the_shell, in_the_app = _STEPS[name]
    with_keys = _with_keys.get()
    words = with_keys(in_the_app) if with_keys else in_the_shell.replace(" ID`", f" {about}`")
    return words[0].upper() + words[1:] if leads else words
