"""The settings files that have ax's hooks."""

from collections.abc import Iterable

from ax_tui.core.paths import Client
from ax_tui.store.database import ledger
from ax_tui.store.fields import among
from ax_tui.store.ledger.models import Installation


def any_exists() -> bool:
    return Installation.select().exists()


def by_path() -> dict[str, Installation]:
    return {installation.path: installation for installation in Installation.select()}


def save(path: str, client: Client, backup: str | None, digest: str) -> None:
    Installation.insert(
        path=path, client=client, backup=backup, digest=digest
    ).on_conflict_replace().execute()


def move(old: str, new: str) -> None:
    """Record an installation under its new path. It takes the place of any that is there."""
    if new != old:
        with ledger.writing():
            remove([new])
            Installation.update(path=new).where(Installation.path == old).execute()


def remove(paths: Iterable[str]) -> None:
    Installation.delete().where(among(Installation.path, paths)).execute()
