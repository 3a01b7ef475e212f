"""The named colours that `display` uses, chosen to be readable on a dark and on a light theme."""

from rich.color import parse_rgb_hex
from rich.terminal_theme import TerminalTheme


def _theme(background: str, foreground: str, red_to_cyan: str) -> TerminalTheme:
    back, fore, *colours = map(parse_rgb_hex, (background, foreground, *red_to_cyan.split()))
    return TerminalTheme(back, fore, [back, *colours, fore])


DARK = _theme("121212", "e0e0e0", "f2777a 8fd18a f0b35c 7fb0f5 cf9be8 67c8dc")
LIGHT = _theme("e0e0e0", "1f1f1f", "b3202a 1c6b24 8a4f00 1a4fb0 7d2fa0 00607a")
