"""The guidance that Gemini CLI loads. The hook runs this, so it uses the standard library alone."""

from __future__ import annotations

from ax_tui.core import utf8
from ax_tui.hook.inclusion import inside, with_imports
from ax_tui.hook.loading import Guide, Start, from_the_root, present, read_start

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ax_tui.hook.loading import Planned

USUAL_NAME = "GEMINI.md"


def guides(start: Start, planned: Planned) -> Iterator[Guide]:
    """Every file of one of its names, in the profile and in each folder from the root down."""
    wanted = names(start)
    yield from with_imports(present(start.profile, wanted, planned), planned, inside(start.profile))
    if start.folder:
        folders = from_the_root(start.folder, [".git"])
        found = [guide for folder in folders for guide in present(folder, wanted, planned)]
        yield from with_imports(found, planned, inside(folders[0]))


def names(start: Start) -> list[str]:
    """Those in `context.fileName`, the starting folder's setting over the user's, and the usual one."""
    folders = [f"{start.folder}/.gemini", start.profile] if start.folder else [start.profile]
    settings = (_named_in(read_start(f"{folder}/settings.json")) for folder in folders)
    return list(dict.fromkeys([*next(filter(None, settings), []), USUAL_NAME]))


def _named_in(settings: bytes) -> list[str]:
    if b"fileName" not in settings:
        return []  # The start hook is spared the parser.
    import json

    from ax_tui.clients.setup.json_comments import without_comments

    try:
        named = json.loads(without_comments(utf8.mended(settings)))["context"]["fileName"]
    except (ValueError, LookupError, TypeError):
        return []
    items = named if isinstance(named, list) else [named]
    return [each.strip() for each in items if isinstance(each, str) and each and "\0" not in each]


def as_sent(content: bytes) -> bytes:
    return content
