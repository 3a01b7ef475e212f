"""Write one file so that a crash leaves it whole, or mendable. The caller holds the `edits` lock."""

import contextlib
import os
import shutil
from itertools import zip_longest
from pathlib import Path

import msgspec

from ax_tui.core import paths
from ax_tui.core.errors import AxError
from ax_tui.store.edits.edit import Edit, content_of

# A path, and its content before and after.
_Overwrite = tuple[bytes, bytes, bytes]


def write(edit: Edit) -> None:
    try:
        if edit.after is None:
            edit.path.unlink(missing_ok=True)
        elif edit.before is not None and edit.path.stat().st_nlink > 1:
            _write_in_place(edit.path, edit.after)
        else:
            _replace(edit, edit.after)
    except OSError as error:
        raise AxError(
            f"Cannot write {paths.tilde(edit.path)}: {error.strerror}. "
            "Nothing was changed; fix that and try again."
        ) from error


def mend_torn_file() -> None:
    """Take back a write in place that was cut short, unless somebody has edited the file since."""
    if (record := content_of(_record_file())) is None:
        return
    with contextlib.suppress(msgspec.DecodeError):
        name, before, after = msgspec.msgpack.decode(record, type=_Overwrite)
        path = Path(os.fsdecode(name))
        current = content_of(path)
        if current is not None and current != before and _is_a_mix(current, before, after):
            _overwrite(path, before)
    _record_file().unlink()


def scratch_for(path: Path) -> Path:
    return path.with_name(f".{path.name}.ax-tmp")


def _replace(edit: Edit, content: bytes) -> None:
    scratch = scratch_for(edit.path)
    edit.path.parent.mkdir(parents=True, exist_ok=True)
    scratch.unlink(missing_ok=True)
    with scratch.open("xb") as file:
        if edit.before is not None:
            shutil.copymode(edit.path, scratch)
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    scratch.replace(edit.path)


def _write_in_place(path: Path, content: bytes) -> None:
    """A rename would part the file from its other names. Both versions are kept until it is done."""
    record: _Overwrite = (os.fsencode(path), path.read_bytes(), content)
    paths.write_private(_record_file(), msgspec.msgpack.encode(record), durably=True)
    _overwrite(path, content)
    _record_file().unlink()


def _overwrite(path: Path, content: bytes) -> None:
    with path.open("r+b") as file:
        file.write(content)
        file.truncate()
        os.fsync(file.fileno())


def _is_a_mix(current: bytes, before: bytes, after: bytes) -> bool:
    """After a power cut, a block that was never written reads as zeros."""
    return all(
        byte in (old, new) or byte == 0 for byte, old, new in zip_longest(current, before, after)
    )


def _record_file() -> Path:
    return paths.data_folder() / "overwriting"
