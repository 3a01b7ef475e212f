"""Where the bytes of a file become text: UTF-8, with or without a BOM. No encoding is guessed."""

import codecs

from ax_tui.core.errors import AxError

_CODEC = "utf-8-sig"


class NotUtf8(AxError):
    def __init__(self, name: str, line: int) -> None:
        super().__init__(f"Line {line} of {name} is not UTF-8. Save it as UTF-8 and try again.")


def decode(data: bytes, name: str, is_whole: bool = True) -> str:
    """Raises NotUtf8, which calls the file `name`. The start of a file may end in mid-character."""
    try:
        text = codecs.getincrementaldecoder(_CODEC)().decode(data, final=is_whole)
    except UnicodeDecodeError as error:
        raise NotUtf8(name, error.object.count(b"\n", 0, error.start) + 1) from None
    ensure_text(data, name)
    return text


def mended(data: bytes) -> str:
    """Decode bytes that may not be UTF-8.

    With U+FFFD for each bad byte, for where one of them must not cost the rest.
    """
    return data.decode(_CODEC, "replace")


def editable(data: bytes) -> str:
    """Text from which `encode_like` gives the same bytes back, bad ones too."""
    return data.decode(_CODEC, "surrogateescape")


def encode_like(original: bytes, text: str, errors: str = "surrogateescape") -> bytes:
    """Encode an edited text. With a BOM if the original has one."""
    return text.encode(_CODEC if original.startswith(codecs.BOM_UTF8) else "utf-8", errors)


def without_bom(data: bytes) -> bytes:
    """For a parser that takes bytes."""
    return data.removeprefix(codecs.BOM_UTF8)


def is_text(data: bytes) -> bool:
    """The codec lets a NUL through, but no text file holds one."""
    return b"\0" not in data


def ensure_text(data: bytes, name: str) -> None:
    if not is_text(data):
        raise NotUtf8(name, data.count(b"\n", 0, data.index(0)) + 1)
