"""Edit TOML that a person wrote. Their comments, layout and line ends stay as they are."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import tomlkit
from tomlkit.container import Container
from tomlkit.items import Comment, Table, Whitespace


def with_values(text: str, values: Mapping[str, Any]) -> str:
    """Each value is set where it stands, or added to its table."""
    document = tomlkit.parse(text)
    _merge(document, values)
    edited = document.as_string()
    if text.count("\r\n") == text.count("\n") > 0:  # tomlkit ends each new line with LF.
        edited = edited.replace("\r\n", "\n").replace("\n", "\r\n")
    return edited if text.endswith("\n") else edited.rstrip("\r\n")


def _merge(table: Any, values: Mapping[str, Any]) -> None:
    for key, value in values.items():
        if isinstance(value, Mapping) and isinstance(table.get(key), Mapping):
            _merge(table[key], value)
        elif table.get(key) != value or isinstance(value, bool):
            table[key] = value


def with_table(text: str, values: Mapping[str, Any]) -> str:
    """The table goes last, after one more line end, so that `without_table` can restore the text."""
    added = "\n" + tomlkit.dumps(values)
    added = added if text.endswith("\n") or not text else added.rstrip("\n")
    return text + (added.replace("\n", "\r\n") if "\r\n" in text else added)


def without_table(text: str, keys: Sequence[str]) -> str:
    """Its comments stay, as one at the end of a table is usually about the next.

    It is cut out of the text, since tomlkit would regroup the file's other arrays of tables.
    """
    rest, end = text, "\r\n" if "\r\n" in text else "\n"
    for written, table in _parts(tomlkit.parse(text), keys):
        before, found, after = rest.rpartition(written)
        if found:
            rest = before + "".join(each + end for each in _comments(table)) + after
    if not text.startswith(rest):
        return rest
    # It came last, so the line end that parted it goes too, unless that ends the user's line.
    shorter = rest.removesuffix("\n").removesuffix("\r")
    return rest if text.endswith("\n") and shorter and not shorter.endswith("\n") else shorter


def _parts(container: Container, keys: Sequence[str]) -> Iterator[tuple[str, Table]]:
    """Each stretch of the file that belongs to the table, as it is written."""
    for key, item in container.body:
        if key is None or key.key != keys[0] or key.is_dotted() or not isinstance(item, Table):
            continue
        if keys[1:]:
            yield from _parts(item.value, keys[1:])
        else:
            alone = tomlkit.document()
            alone.body.append((key, item))
            yield alone.as_string(), item


def _comments(table: Table) -> Iterator[str]:
    if table.trivia.comment and not table.is_super_table():
        yield table.trivia.comment.rstrip("\r")
    for _, item in table.value.body:
        if isinstance(item, Table):
            yield from _comments(item)
        elif not isinstance(item, Whitespace) and item.trivia.comment:
            indent = item.trivia.indent if isinstance(item, Comment) else ""
            yield indent + item.trivia.comment.rstrip("\r")
