"""Mask stored values, and each secret again wherever it was copied without its name."""

import re
from functools import cached_property
from typing import Any

from ax_tui.core.multi_search import MultiSearch
from ax_tui.core.redaction import MASK, clean, is_a_secret_field, secrets_in
from ax_tui.core.secrets.values import Look, Span, look_of
from ax_tui.core.text import slug
from ax_tui.store.database import Database
from ax_tui.store.stored_words import Columns, replace_value, values_in

# In ax's own JSON, these name other records or files.
_REFERENCES = frozenset("id lesson lessons record repository signer erased redacted path".split())
_SHORTEST_COPY = 8


class Masker:
    """`learn` from every value before masking any."""

    def __init__(self) -> None:
        self._known: set[str] = set()

    def learn(self, value: object) -> None:
        if isinstance(value, dict | list):
            for each in value.values() if isinstance(value, dict) else value:
                self.learn(each)
        elif isinstance(value, str):
            for start, end in secrets_in(value):
                secret = value[start:end]
                if len(secret) < 200 and look_of(secret) >= Look.MIXED:
                    self._known |= {e for e in (secret, slug(secret)) if len(e) >= _SHORTEST_COPY}

    @cached_property
    def _copies(self) -> MultiSearch:
        return MultiSearch(self._known)

    def spans(self, text: str) -> list[Span]:
        copies = self._pattern_for(text)
        return secrets_in(text) + [
            each.span() for each in (copies.finditer(text) if copies else ())
        ]

    def _pattern_for(self, text: str) -> re.Pattern[str] | None:
        found = sorted(self._copies.among(text) if self._known else (), key=len, reverse=True)
        return re.compile("|".join(map(re.escape, found)), re.IGNORECASE) if found else None

    def masked(self, value: Any) -> Any:
        if isinstance(value, str):
            copies = self._pattern_for(value := clean(value))
            return copies.sub(MASK, value) if copies else value
        if isinstance(value, list):
            return list(map(self.masked, value))
        if not isinstance(value, dict):
            return value
        fields = {name: e if name in _REFERENCES else self.masked(e) for name, e in value.items()}
        if "steps" in fields and fields.get("name") != value.get("name"):  # It names a skill.
            fields["name"] = slug(fields["name"])
        return fields

    def mask_columns(self, database: Database, columns: Columns) -> dict[str, set[int]]:
        """Returns the rows that changed in each table."""
        changed: dict[str, set[int]] = {table: set() for table in columns}
        updates = []
        for table, column, row, value in values_in(database, columns):
            masked = self.masked(value)
            if column == "$arguments" and isinstance(value, dict):
                masked = {
                    name: MASK if is_a_secret_field(name, value) else self.masked(each)
                    for name, each in value.items()
                }
            if masked != value:
                updates.append((table, column, row, masked))
        for table, column, row, masked in updates:
            replace_value(database, table, column, row, masked)
            changed[table].add(row)
        return changed
