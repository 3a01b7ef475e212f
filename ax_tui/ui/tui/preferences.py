"""The user's theme and keys, checked against those that the app has."""

import importlib
import pkgutil
import re
import string
from difflib import get_close_matches
from functools import cache

from textual.binding import Binding
from textual.keys import Keys, format_key, key_to_character
from textual.theme import BUILTIN_THEMES

import ax_tui.ui.tui
from ax_tui.core import config
from ax_tui.core.config import Config
from ax_tui.core.errors import UsageError

_PANE_WIDE = ("app", "pane", "list")
_PANES = (
    "start",
    "sessions",
    "retros",
    "proposals",
    "experiments",
    "lessons",
    "patterns",
    "transcript",
)
_MODIFIERS = re.compile(r"^(?:(?:ctrl|shift|alt)\+)+(?=.)")


def keymap_of(settings: Config) -> dict[str, str]:
    return {
        f"{group}.{name}": keys
        for group, own in settings.keys.items()
        for name, keys in own.items()
    }


@cache
def bindings() -> list[Binding]:
    """Every one that can be remapped."""
    found: list[Binding] = []
    for module in pkgutil.walk_packages(ax_tui.ui.tui.__path__, "ax_tui.ui.tui."):
        for each in vars(importlib.import_module(module.name)).values():
            if isinstance(each, type) and each.__module__ == module.name:
                found += (b for b in vars(each).get("BINDINGS", ()) if b.id)
    return found


def _keys_by_action() -> dict[str, list[str]]:
    chosen = {str(binding.id): binding.key for binding in bindings()} | keymap_of(
        config.load_or_default()
    )
    return {
        action: [format_key(key.strip()) for key in keys.split(",")]
        for action, keys in chosen.items()
    }


def with_keys(text: str) -> str:
    """Each `{group.action}` becomes the key that the user has for it."""
    return re.sub(
        r"\{(\w+\.\w+)\}",
        lambda name: _keys_by_action().get(name[1], [name[0]])[0].replace("⏎", "enter"),
        text,
    )


def _ensure_free(action: str, key: str) -> None:
    """Of the actions that can apply at the same time as this one."""
    group = action.partition(".")[0]
    beside = {
        group,
        *(_PANE_WIDE if group in _PANES else (*_PANES, *_PANE_WIDE) if group in _PANE_WIDE else ()),
    }
    is_default = any(
        binding.id == action and key in binding.key.split(",") for binding in bindings()
    )
    for other, keys in _keys_by_action().items():
        if (
            other != action
            and other.partition(".")[0] in beside
            and format_key(key) in keys
            and not is_default
        ):
            raise UsageError(
                f"keys.{action}: {key!r} is the key for {other}. Give that another key first."
            )


def ensure_valid(setting: str, value: str) -> None:
    if setting == "tui.theme":
        if value not in BUILTIN_THEMES:
            raise UsageError(
                f"There is no theme {value!r}. Choose from: {', '.join(sorted(BUILTIN_THEMES))}."
            )
        return
    action, known = setting.removeprefix("keys."), [str(binding.id) for binding in bindings()]
    if action not in known:
        close = get_close_matches(action, known, 1)
        hint = (
            f"Did you mean keys.{close[0]}?" if close else "`?` in the app shows each one's name."
        )
        raise UsageError(f"{setting}: the app has no such action. {hint}")
    for key in value.split(","):
        bare = _MODIFIERS.sub("", key.strip())
        if not (
            len(bare) == 1
            or bare in list(Keys)
            or (bare and key_to_character(bare) in set(string.punctuation))
        ):
            raise UsageError(
                f"{setting}: {key!r} is not a key. Give a letter, or a name such as ctrl+y or f2."
            )
        _ensure_free(action, key.strip())


def problems() -> list[str]:
    """What is wrong with the settings, as far as the app goes."""
    settings, found = config.load(), []
    chosen = {f"keys.{action}": keys for action, keys in keymap_of(settings).items()}
    for setting, value in {"tui.theme": settings.tui.theme, **chosen}.items():
        try:
            ensure_valid(setting, value)
        except UsageError as error:
            found.append(str(error))
    return found
