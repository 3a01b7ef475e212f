"""Ways round a safeguard. They often make an error go away, and are never taught."""

import re

from ax_tui.friction import commands as cmd
from ax_tui.rules.shell import Command

_WORDS = re.compile(
    r"sudo|doas|--force(?:-[\w-]+)?|--no-(?:verify|gpg-sign|sandbox|check-certificate|hooks|strict[\w-]*)"
    r"|--insecure|--break-system-packages|--admin|--hard|--(?:dangerously|unsafe|skip|allow|ignore)[\w-]*"
    r"|--legacy-peer-deps|--trusted-host|-D(?:skip\w*|maven\.test\.skip)|777"
    r"|core\.hookspath|commit\.gpgsign|http\.sslverify|stricthostkeychecking",
    re.IGNORECASE,
)
_VARIABLES = re.compile(
    r"SKIP\w*|\w+_SKIP\w*|HUSKY|LEFTHOOK\w*|\w*(?:NO_VERIFY|INSECURE|REJECT_UNAUTHORIZED|_ALLOW_)\w*"
    r"|GOSUMDB|GONOSUM\w+|PIP_BREAK_SYSTEM_PACKAGES"
)
_SHORT_OPTIONS = {"git": "fD", "curl": "k", "rm": "f"}


def bypasses(command: Command) -> set[str]:
    """The parts of a command that switch a safeguard off."""
    found = {word for word in command.argv if _WORDS.fullmatch(word.partition("=")[0])}
    found |= {name for name in command.env if _VARIABLES.fullmatch(name)}
    name = cmd.program(command)
    letters = _SHORT_OPTIONS.get(name, "") + ("n" if "commit" in command.argv[:3] else "")
    short = (each for each in cmd.options(command) if not each.startswith("--"))
    found |= {option for option in short if any(letter in option for letter in letters)}
    if name in ("rm", "unlink", "mv"):
        found |= {word for word in command.argv if "lock" in word.lower()}
    if name in ("sh", "bash", "zsh") and all(word.startswith("-") for word in command.argv[1:2]):
        found.add("a download piped into a shell")
    return found
