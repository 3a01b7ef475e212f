"""A Peewee field that holds a typed value as JSON, and the conditions that Peewee lacks."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar, cast

import msgspec
import peewee

from ax_tui.store.database import array, as_json

Value = TypeVar("Value")


class _JsonField(peewee.Field):
    field_type = "TEXT"
    decoder: msgspec.json.Decoder[Any]

    def db_value(self, value: object) -> str:
        return as_json(value)

    def python_value(self, value: str) -> object:
        return self.decoder.decode(value)


def typed(kind: type[Value]) -> "peewee.Field[Value]":
    field = _JsonField()
    field.decoder = msgspec.json.Decoder(kind)
    return cast("peewee.Field[Value]", field)


def decoders_of(model: type[peewee.Model]) -> dict[str, Callable[[str], object]]:
    own = model._meta.fields.items()
    return {name: each.decoder.decode for name, each in own if isinstance(each, _JsonField)}


def typed_or_none(kind: type[Value]) -> "peewee.Field[Value | None]":
    return typed(cast("type[Value | None]", kind | None))


def among(field: "peewee.Field[Any]", values: Iterable[object]) -> peewee.Expression:
    """Unlike `in_` with a list, it has no limit on the number of values."""
    return field.in_(peewee.SQL("(SELECT value FROM json_each(?))", [array(values)]))


def has_prefix(field: "peewee.Field[Any]", prefix: str) -> Any:
    """Unlike `startswith`, it heeds case."""
    return peewee.fn.instr(field, prefix) == 1


def json_at(field: "peewee.Field[Any]", key: str) -> Any:
    return peewee.fn.json_extract(field, f"$.{key}").coerce(False)
