"""The user's theme and keys, checked against those that the app has."""

import importlib
import pkgutil
import re
import string
from collections.abc import Iterator
from difflib import get_close_matches

from textual.binding import Binding
from textual.keys import Keys, key_to_character
from textual.theme import BUILTIN_THEMES

import ax_tui.tui
from ax_tui.core import config
from ax_tui.core.config import Config
from ax_tui.core.errors import UsageError

_MODIFIERS = re.compile(r"^(?:(?:ctrl|shift|alt)\+)+(?=.)")


def keymap_of(settings: Config) -> dict[str, str]:
    return {
        f"{group}.{name}": keys
        for group, own in settings.keys.items()
        for name, keys in own.items()
    }


def bindings() -> Iterator[Binding]:
    """Every one that can be remapped."""
    for module in pkgutil.walk_packages(ax_tui.tui.__path__, "ax_tui.tui."):
        for each in vars(importlib.import_module(module.name)).values():
            if isinstance(each, type) and each.__module__ == module.name:
                yield from (b for b in vars(each).get("BINDINGS", ()) if b.id)


def ensure_valid(setting: str, value: str) -> None:
    if setting == "tui.theme":
        if value not in BUILTIN_THEMES:
            raise UsageError(
                f"There is no theme {value!r}. Choose from: {', '.join(sorted(BUILTIN_THEMES))}."
            )
        return
    action, known = setting.removeprefix("keys."), [str(each.id) for each in bindings()]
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
