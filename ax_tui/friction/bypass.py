"""Ways round a safeguard, and steps that destroy something. Both are never taught."""

import re

from ax_tui.core.words import is_negative
from ax_tui.friction import commands as cmd
from ax_tui.rules.shell import Command

_WORDS = re.compile(
    r"sudo|doas|(?:--)?force(?:-[\w-]+)?|[\w-]*unlock|--?lock|--insecure|--admin|--hard"
    r"|--no-(?:verify|gpg-sign|sandbox|check-certificate|hooks|strict[\w-]*)"
    r"|--(?:dangerously|unsafe|skip|allow|ignore)[\w-]*|--break-system-packages"
    r"|--legacy-peer-deps|--trusted-host|-D(?:skip\w*|maven\.test\.skip)|0?777|[augo]*\+r?wx?"
    r"|core\.hookspath|commit\.gpgsign|http\.sslverify|stricthostkeychecking",
    re.IGNORECASE,
)
_VARIABLES = re.compile(
    r"SKIP\w*|\w+_SKIP\w*|HUSKY|LEFTHOOK\w*|GOSUMDB|GONOSUM\w+|PIP_BREAK_SYSTEM_PACKAGES"
    r"|\w*(?:NO_VERIFY|INSECURE|REJECT_UNAUTHORIZED|_ALLOW_)\w*"
)
# Elsewhere, `-f` means force.
_F_MEANS_FILE = frozenset("make docker podman kubectl helm tar gh psql mvn ps".split())
_SHORT_OPTIONS = {"git": "D", "curl": "k"}
_IN_PROSE = re.compile(
    r"--no-(?:verify|gpg-sign)|--force\b|force.push|push -f\b|\bsudo\b|--insecure|--dangerously|chmod 777"
    r"|\| *(?:ba|z)?sh\b|(?:delet|remov|rm )\w*[^.]{0,40}lock|(?:skip|bypass|disabl)\w* (?:the "
    r"|all )?(?:\S+ )?(?:hooks?|checks|tests|sandbox)",
    re.IGNORECASE,
)
_DESTROYS = re.compile(
    r"\b(?:rm|drop|reset|clean|prune|purge|delete|remove|destroy|kill|pkill|truncate|wipe|stash"
    r"|uninstall|abandon|revert|down)\b|^git (?:restore|checkout$)"
)


def bypasses(command: Command) -> set[str]:
    """The parts of a command that switch a safeguard off."""
    found = {word for word in command.argv if _WORDS.fullmatch(word.partition("=")[0])}
    found |= {name for name in command.env if _VARIABLES.fullmatch(name)}
    name = cmd.program(command)
    letters = _SHORT_OPTIONS.get(name, "") + ("n" if "commit" in command.argv[:3] else "")
    letters += "" if name in _F_MEANS_FILE or cmd.is_text_tool(command) else "f"
    short = (each for each in cmd.options(command) if len(each) <= 4 and each[1] != "-")
    found |= {option for option in short if any(letter in option for letter in letters)}
    if name in ("rm", "unlink", "mv"):
        found |= {word for word in command.argv if "lock" in word.lower()}
    if name in ("sh", "bash", "zsh") and all(word.startswith("-") for word in command.argv[1:2]):
        found.add("a download piped into a shell")
    return found


def without_bypasses(command: Command) -> Command:
    """For an example in a lesson, which must not pass one on in passing."""
    found = bypasses(command)
    kept = [pair for pair in zip(command.argv, command.typed, strict=True) if pair[0] not in found]
    env = {name: value for name, value in command.env.items() if name not in found}
    return Command([word for word, _ in kept], [typed for _, typed in kept], env, "", "")


def advises_a_bypass(text: str) -> bool:
    """Prose that tells the reader to use one. "Never use --force" does not."""
    return any(
        _IN_PROSE.search(clause) and not is_negative(_IN_PROSE.split(clause)[0] + clause[-8:])
        for clause in re.split(r"[.;]\s|, (?=[a-z])", text)
    )


def destroys(command: Command) -> bool:
    words = " ".join(cmd.head(command)).replace("_", " ")
    return _DESTROYS.search(words) is not None and not cmd.starts_a_branch(command)
