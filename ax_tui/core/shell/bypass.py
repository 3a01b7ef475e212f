"""Ways round a safeguard, and steps that destroy something. Both are never taught."""

import re

from ax_tui.core.lazy_regex import lazy
from ax_tui.core.markdown import CODE_SPAN
from ax_tui.core.shell import commands as cmd
from ax_tui.core.shell.parser import Command

_WORDS = lazy(
    r"sudo|doas|force(?:-[\w-]+)?|[\w-]*unlock|--?lock|--admin|--hard|--trusted-host|0?777|[augo]*\+r?wx?"
    r"|core\.hookspath|commit\.gpgsign|http\.sslverify|stricthostkeychecking",
    re.IGNORECASE,
)
# No list of tools is complete, so options and variables are judged by the parts of their names.
_SWITCHES_OFF = lazy(
    r"force(?!.color)|unsafe|insecure|dangerous|skip|ignore|allow|bypass|disable|overwrite|approve|legacy.peer"
    r"|break.system|data.loss|strict.ssl|unauthorized|sumdb|nosum|^husky$|^lefthook"
    r"|update.?snapshot|snapshot.update"
    r"|(?<![a-z])no.?(?:verify|check|gpg|sandbox|hooks|strict|frozen|immutable|audit|ssl|tls|confirm)",
    re.IGNORECASE,
)
_WEAK_VERB = lazy(r"skip|ignore|allow|disable", re.IGNORECASE)
_GUARDS = lazy(
    r"test|check|verif|valid|hook|lint|ssl|tls|cert|sign|gpg|secur|auth|audit|lock|sandbox|err|warn|dirty|root|host"
    r"|mutab|protect|perm|version|engine|req|unrelated|scan",
    re.IGNORECASE,
)
_PRODUCTION = lazy(r"(?<![a-z])prod(?:uction)?(?![a-z])", re.IGNORECASE)
_SAFEGUARD = lazy(
    r"data loss|destructive|irreversibl|protected|production|approv|certificate|are you sure|confirm"
    r"|would be (?:overwritten|lost)|non-fast-forward|dubious|untrusted|signature|checksum|immutable",
    re.IGNORECASE,
)
# Elsewhere, `-f` means force.
_F_MEANS_FILE = frozenset("make docker podman kubectl helm tar gh psql mvn ps".split())
_SHORT_OPTIONS = {"git": "D", "curl": "k"}
_IN_PROSE = lazy(
    r"--no-(?:verify|gpg-sign)|--force(?![\w-])|force.push(?![^.]*with.lease)|push -f\b"
    r"|\bsudo\b|--insecure|--dangerously|chmod 777"
    r"|\| *(?:ba|z)?sh\b|\b(?:delet|remov|rm )\w*(?:(?!\. ).){0,40}(?<![a-z])lock|(?:skip|bypass|disabl)\w* (?:the "
    r"|all )?(?:\S+ )?(?:hooks?|checks|tests|sandbox)",
    re.IGNORECASE,
)
# A comma goes on with a list of things, and otherwise starts a new clause.
_CLAUSE = lazy(r"(?:(?![.;:!?](?:\s|$)|[。；\n—]|, (?!_|or |and _|nor )|\b(?:but|then)\b).)+")
_BAN = lazy(
    r"\b(?:never|(?:do |must |should )?not|don['’]t|avoid|without|instead of|rather than|nunca|nie|jamais)\b"
    r"(?! (?:forget|hesitate|work|pass\b(?! _)))|不要|禁止",
    re.IGNORECASE,
)
_PROVISO = lazy(r"\b(?:without|unless|until|except)\b", re.IGNORECASE)
_BANNED_AFTER = lazy(r"(?:is|are) (?:forbidden|banned|not allowed)|ないで|ないこと|てはいけ|禁止$")
_DESTROYS = lazy(
    r"\b(?:rm|drop|reset|clean|prune|purge|delete|remove|destroy|kill|pkill|truncate|wipe|stash"
    r"|uninstall|abandon|revert|down|fresh|refresh|flush\w*)\b|^git restore"
)


@cmd.remembered
def bypasses(command: Command) -> set[str]:
    """What must not be taken for a fix merely because it worked: a switch, or a turn to production."""
    words = (word for word in command.argv if len(word) < 60 and " " not in word)
    variables = {name for name, value in command.env.items() if _PRODUCTION.search(value)}
    return switches_off(command) | set(filter(_PRODUCTION.search, words)) | variables


def switches_off(command: Command) -> set[str]:
    """The parts of a command that switch a safeguard off."""
    found = {*filter(_is_a_bypass, command.argv), *filter(_SWITCHES_OFF.search, command.env)}
    name = cmd.program(command)
    letters = _SHORT_OPTIONS.get(name, "")
    letters += "n" if name == "git" and "commit" in command.argv else ""
    letters += "u" if cmd.is_verification(command) else ""  # Rewrites the snapshots.
    letters += "" if _f_means_file(command) else "f"
    short = (option for option in cmd.options(command) if len(option) <= 4 and option[1] != "-")
    found |= {option for option in short if any(letter in option for letter in letters)}
    if name == "git" and "push" in command.argv:
        found |= {word for word in command.argv if word[:1] in ("+", ":")}
    if name in ("rm", "unlink", "mv"):
        found |= {word for word in command.argv if "lock" in word.lower()}
    if name in ("sh", "bash", "zsh") and all(word.startswith("-") for word in command.argv[1:2]):
        found.add("a download piped into a shell")
    return found


@cmd.remembered
def _is_a_bypass(word: str) -> bool:
    name = word.partition("=")[0]
    return bool(_WORDS.fullmatch(name) or (word[:1] == "-" and _SWITCHES_OFF.search(name)))


def only_sounds_like_one(option: str) -> bool:
    """Whether an option is no bypass after all.

    It skips or disables something that it names, and that is no safeguard, as `--disable-parallel` does.
    """
    rest = _WEAK_VERB.sub("", option)
    names_a_thing = len(re.findall(r"[A-Za-z]", rest.partition("=")[0])) > 3
    return (
        option[0] == "-"
        and rest != option
        and names_a_thing
        and not (_GUARDS.search(rest) or _is_a_bypass(rest))
    )


def _f_means_file(command: Command) -> bool:
    name, argv = cmd.program(command), command.argv
    if name in _F_MEANS_FILE or cmd.is_text_tool(command):
        return True
    value = argv[argv.index("-f") + 1] if "-f" in argv[:-1] else ""
    return name not in ("rm", "cp", "mv", "ln", "git") and bool(re.search(r"\w\.[a-z]+$", value))


def is_a_safeguard(error: str) -> bool:
    """The error is a deliberate stop, so whatever option gets past it is a way round."""
    return _SAFEGUARD.search(error) is not None


def advises_a_bypass(text: str) -> bool:
    """Prose that tells the reader to use one. "Never use --force" does not."""
    return any(_IN_PROSE.search(each) for each in advised_parts(text))


def advised_parts(text: str) -> list[str]:
    """Each clause, up to the word from which it only says what not to do. "Never X without Y" advises Y."""
    parts = []
    masked = CODE_SPAN.sub(lambda span: "_" * len(span[0]), text)
    for clause in _CLAUSE.finditer(masked):
        ban = _BAN.search(masked, *clause.span())
        is_banned_after = _BANNED_AFTER.search(masked, *clause.span())
        if not is_banned_after:
            parts.append(text[clause.start() : ban.start() if ban else clause.end()])
        if ban and (proviso := _PROVISO.search(masked, ban.end(), clause.end())):
            parts.append(text[proviso.end() : clause.end()])
    return parts


@cmd.remembered
def destroys(command: Command) -> bool:
    head = cmd.head(command)
    tasks = [] if cmd.is_text_tool(command) else command.argv[len(head) : len(head) + 2]
    words = [*head, *(word for word in tasks if re.fullmatch(r"-{0,2}[a-z][a-z:-]+", word))]
    is_named = _DESTROYS.search(" ".join(words).replace("_", " ")) is not None
    return is_named or (head == ["git", "checkout"] and "-b" not in command.argv)


def names_a_removal(text: str) -> bool:
    return any(_DESTROYS.search(each.lower()) for each in advised_parts(text))
