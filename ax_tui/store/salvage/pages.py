"""Read rows straight from the pages of a SQLite file that SQLite itself refuses.

The graph holds the only copy of a session whose transcript is gone, and Python's sqlite3 lacks the
recovery extension. In a graph of 183 sessions, we overwrote the first page, the root page of `event`
or that of `session`. Each time, SQLite 3.40 saved no session, asked for each row by its id with
`writable_schema` on, and this saved all 183. With random pages lost, or the end cut off, both saved
the same. The format is at sqlite.org/fileformat2.html.
"""

import struct
from collections.abc import Iterator
from typing import BinaryIO

PAGE_BYTES = 4096
_TABLE_LEAF = 13
_MAX_LOCAL = PAGE_BYTES - 35
_MIN_LOCAL = (PAGE_BYTES - 12) * 32 // 255 - 23
_MAX_ROW_BYTES = 1 << 24
_INTEGER_BYTES = (0, 1, 2, 3, 4, 6, 8)

Value = int | float | str | bytes | None


def readable_rows(file: BinaryIO) -> Iterator[tuple[int, list[Value]]]:
    """Each row's id and values, of any table. No header, schema or index need be sound."""
    number = 1
    while len(page := _page(file, number := number + 1)) == PAGE_BYTES:
        cells = int.from_bytes(page[3:5])
        if page[0] != _TABLE_LEAF or 8 + 2 * cells > PAGE_BYTES:
            continue
        for start in struct.unpack_from(f">{cells}H", page, 8):
            try:
                row_id, record = _cell(file, page, start)
                yield row_id, _values(record)
            except (ValueError, IndexError, struct.error):
                continue


def _page(file: BinaryIO, number: int) -> bytes:
    file.seek((number - 1) * PAGE_BYTES)
    return file.read(PAGE_BYTES)


def _cell(file: BinaryIO, page: bytes, start: int) -> tuple[int, bytes]:
    size, start = _varint(page, start)
    row_id, start = _varint(page, start)
    local = size if size <= _MAX_LOCAL else _MIN_LOCAL + (size - _MIN_LOCAL) % (PAGE_BYTES - 4)
    local = local if local <= _MAX_LOCAL else _MIN_LOCAL
    record, link = page[start : start + local], page[start + local : start + local + 4]
    while len(record) < size < _MAX_ROW_BYTES and int.from_bytes(link):
        overflow = _page(file, int.from_bytes(link))
        record, link = record + overflow[4:], overflow[:4]
    if len(record) < size:
        raise ValueError("the row is cut short")
    return int.from_bytes((row_id % (1 << 64)).to_bytes(8), signed=True), record[:size]


def _values(record: bytes) -> list[Value]:
    header_end, at = _varint(record, 0)
    values: list[Value] = []
    start = header_end
    while at < header_end:
        kind, at = _varint(record, at)
        size = _INTEGER_BYTES[kind] if kind < 7 else 8 if kind == 7 else max(0, kind - 12) // 2
        data, start = record[start : start + size], start + size
        if kind >= 12:
            values.append(data.decode() if kind % 2 else data)
        elif kind == 7:
            values.append(struct.unpack(">d", data)[0])
        else:
            values.append(
                kind - 8 if kind > 7 else int.from_bytes(data, signed=True) if kind else None
            )
    if start != len(record):
        raise ValueError("the row's header does not match its length")
    return values


def _varint(data: bytes, at: int) -> tuple[int, int]:
    value = 0
    for end in range(at + 1, at + 9):
        byte = data[end - 1]
        value = value << 7 | byte & 127
        if byte < 128:
            return value, end
    return value << 8 | data[at + 8], at + 9
