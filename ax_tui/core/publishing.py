"""What may be written where others read it: guidance, skills, `.ax/`, fixes and packs."""

import ipaddress
import os
import re
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from ax_tui.core.findings import Draft, Replacement
from ax_tui.core.lazy_regex import lazy
from ax_tui.core.redaction import MASK, clean
from ax_tui.core.text import series, slug

# An agent would type a mask as it stands. This it takes for something to ask for.
STAND_IN = "YOUR_SECRET"
# Not `git@host:path`, and not `package@1.2.x`.
EMAIL = lazy(r"(?<![\w.+-])(?!git@)[\w.+-]{1,64}@[a-zA-Z][\w-]*(?:\.[\w-]+)*\.[a-z]{2,}\b")
# These accounts are a service's or an image's, and the same on every machine that has them.
_NOBODY = "|".join(
    """linuxbrew Shared Public runner node vscode app apps appuser application web www www-data site
    deploy deployer ubuntu debian centos ec2-user azureuser vagrant git jenkins circleci travis
    gitlab-runner gradle ci build builder worker service docker nonroot jovyan codespace gitpod
    postgres mysql oracle airflow""".split()
)
_ANYBODYS_HOME = (
    r"(?:(?:/var|/usr|/export|/mnt/[a-z]|/[a-z]|[A-Za-z]:)?/(?:home|Users)/|[A-Za-z]:\\+Users\\+)"
    rf"(?!(?:{_NOBODY}|\d+|[\w-]+\.(?:[jt]sx?|html?|css|vue|php|py|md|json))(?![\w@-]|\.\w))"
    r"\w(?:[\w.@-]*\w)?"
)
_REQUEST = r"\b(?:GET|POST|PUT|PATCH|DELETE)"
_STARTS_A_ROUTE = lazy(rf"(?:{_REQUEST} +`?|\bhref=[\"'])$")
_SPEAKS_OF_ROUTES = lazy(rf"{_REQUEST} |(?i:\b(?:route|endpoint|page|redirect|navigate|visit)s?\b)")
_IN_A_CONTAINER = lazy(
    r"\b(?:docker|podman|kubectl|compose) exec [^|;&<>`]*$|(?: -v| --volume)[ =][^\s:]+:$"
)
_EXPANDS_NO_TILDE = lazy(r"""(?:"|(?<!\w)--?[\w.-]+=|\s-[A-Za-z]|file://)$""")
_IP = lazy(
    r"(?<![\w.:])(?:\d{1,3}(?:\.\d{1,3}){3}(?!\.?\w)|[0-9a-fA-F]{1,4}(?::[0-9a-fA-F]{0,4}){3,7}(?![\w:]))"
)
_PRIVATE_HOST = lazy(
    r"(?i)(?<![\w./-])(?:[a-z\d-]+\.)+(?:internal|intranet|corp|lan|local|localdomain|home\.arpa|ts\.net)(?![\w-]|\.\w)"
    r"|(?<![\w.-])(?:[a-z\d-]+\.)+(?:internal|intranet|intra|corp)(?:\.[a-z\d-]+)*\.(?:com|net|org|io|dev|[a-z]{2})\b"
    r"|(?<=://)(?:[a-z\d-]+\.)+(?:internal|intranet|corp|lan|local|localdomain|home\.arpa|ts\.net)\b"
    r"|(?<=://)(?!localhost\b)[a-z][a-z\d-]+(?=[:/\s`]|$)"
)


def without_homes(text: str) -> str:
    """The text, fit for another machine.

    With `~` for a person's home folder, or `$HOME` where a shell would leave a `~` as it is.
    """

    def short(home: re.Match[str]) -> str:
        before = text[max(0, home.start() - 200) : home.start()].rpartition("\n")[2]
        if home[0] not in own and _is_no_home(home[0], before, text.startswith("/", home.end())):
            return home[0]
        return "$HOME" if _EXPANDS_NO_TILDE.search(before) else "~"

    own = _own_homes()
    homes = "|".join([*map(re.escape, own), _ANYBODYS_HOME])
    return re.sub(
        rf"(?:(?<![\w./~-])|(?<=file://)|(?<=\s-[A-Za-z]))(?:{homes})(?![\w-]|\.\w)", short, text
    )


def _is_no_home(path: str, before: str, goes_on: bool) -> bool:
    """Whether the line shows it to be a web route, or a folder in a container."""
    if _STARTS_A_ROUTE.search(before) or (not goes_on and _SPEAKS_OF_ROUTES.search(before)):
        return True
    return path.startswith("/home/") and _IN_A_CONTAINER.search(before) is not None


def _own_homes() -> list[str]:
    home = str(Path.home())
    return sorted({home, os.path.realpath(home)} - {"/"}, key=len, reverse=True)


def shareable(text: str) -> str:
    """Advice with no secret, no mask and no home folder."""
    return without_homes(clean(text)).replace(MASK, STAND_IN)


def shareable_draft(draft: Draft) -> Draft:
    """A check that names a secret or a home is left out, as it would match nothing once reworded."""
    name = draft.name
    for home in _own_homes():
        name = name.replace(f"-{slug(home)}-", "-") if home.count("/") > 1 else name
    return replace(
        draft,
        title=shareable(draft.title),
        text=shareable(draft.text),
        name=name,
        when=shareable(draft.when),
        steps=list(map(shareable, draft.steps)),
        symptom=without_homes(clean(draft.symptom)),
        check=draft.check if _is_shareable(draft.check) else None,
        fixes=list(map(_shareable_fix, draft.fixes)),
    )


def _is_shareable(value: object) -> bool:
    if isinstance(value, dict | list):
        return all(map(_is_shareable, value.values() if isinstance(value, dict) else value))
    return not isinstance(value, str) or shareable(value) == value


def _shareable_fix(fix: Replacement) -> Replacement:
    """What the file already says is its owner's, and stays as it is."""
    said = set(fix.old.split("\n"))
    lines = fix.new.split("\n")
    if said.isdisjoint(filter(None, lines)):
        return replace(fix, new=shareable(fix.new))
    return replace(fix, new="\n".join(line if line in said else shareable(line) for line in lines))


def cautions(text: str) -> list[str]:
    """What to tell somebody who is about to share this text."""
    kinds = {
        "an e-mail address": EMAIL.findall(text),
        "an IP address": list(_addresses_in(text)),
        "a private host": [e for e in _PRIVATE_HOST.findall(text) if not e.startswith("env.")],
    }
    notes = [
        f"This names {kind}, which whoever has the repository will see: {series([*dict.fromkeys(found)])}."
        for kind, found in kinds.items()
        if found
    ]
    if STAND_IN in text:
        notes.append(f"{STAND_IN} stands for a secret that was left out. Say where to get it.")
    return notes


def _addresses_in(text: str) -> Iterator[str]:
    for each in _IP.findall(text):
        try:
            address = ipaddress.ip_address(each)
        except ValueError:
            continue
        if not (address.is_loopback or address.is_unspecified):
            yield each
