"""Run every probe. None of them calls a model, and one that fails does not stop the rest."""

import shutil
import time
from collections.abc import Iterator

from ax_tui.actions import client_limits
from ax_tui.actions.doctor.clients import examine_client, has_hooks
from ax_tui.actions.doctor.damage import damage_in
from ax_tui.actions.doctor.guidance import examine_guidance
from ax_tui.clients.models import budget
from ax_tui.clients.models.asking import backend_named
from ax_tui.clients.setup import hooks
from ax_tui.core import clock, config, faults, paths, times
from ax_tui.core.clients import PROGRAMS
from ax_tui.core.errors import AxError
from ax_tui.core.probe import Probe
from ax_tui.core.text import count, one_line, series
from ax_tui.history.ingest import spool
from ax_tui.store import database
from ax_tui.store.ledger import tombstones

STALLED_SPOOL_SECONDS = 3_600


def examine() -> Iterator[Probe]:
    databases = [_database(each) for each in (database.graph, database.ledger)]
    yield from databases
    try:
        settings = config.load()
        yield Probe("settings", f"Retros are {settings.retros.mode}. See `ax config`.")
        if settings.ingest.exclude:
            yield _exclusions(settings.ingest.exclude)
        if all(probe.ok for probe in databases):
            yield _model(settings)
    except AxError as error:
        yield Probe("settings", str(error), f"Edit {paths.tilde(paths.config_file())}.", True)
    if databases[1].ok and (unfinished := tombstones.unfinished()):
        names = series([paths.tilde(tombstone.name) for tombstone in unfinished])
        yield Probe("forget", f"Forgetting {names} was cut short.", "Run `ax ingest`.", True)
    clients = paths.present_clients()
    if not clients:
        yield Probe("transcripts", "No client's folder exists.", paths.where_ax_looked())
    for client in clients:
        yield from examine_client(client)
        if databases[0].ok:
            yield examine_guidance(client)
    if any(map(has_hooks, clients)) or (paths.data_folder() / "fired").exists():
        yield _launcher()
    yield _git()
    yield _background()


def _exclusions(folders: tuple[str, ...]) -> Probe:
    if missing := config.not_folders(folders):
        detail = f"No such folder: {series(list(map(repr, missing)))}."
        return Probe("exclusions", detail, "Check the spelling in `ax config ingest.exclude`.")
    return Probe("exclusions", f"{series(list(folders), 6)}.")


def _git() -> Probe:
    if path := shutil.which("git"):
        return Probe("git", f"{paths.tilde(path)}.")
    return Probe("git", "Not found, so commits are known only from transcripts.", "Install git.")


def _database(each: database.Database) -> Probe:
    name = f"{each.name}.db"
    try:
        each.attach_file(database.prepare_folder())
        if damage := damage_in(each, thorough=each is database.ledger):  # The graph is too large.
            raise database.explain(Exception(f"it is malformed ({damage})"), each.path)
    except (AxError, *database.FAULTS) as error:
        problem = error if isinstance(error, AxError) else database.explain(error, each.path)
        detail, _, fix = str(problem).partition(". ")
        return Probe(name, f"{detail}.", fix or "Fix that, and run `ax doctor` again.", True)
    return Probe(name, f"{paths.tilde(each.path)}, {each.path.stat().st_size / 1e6:.1f} MB.")


def _model(settings: config.Config) -> Probe:
    if settings.retros.mode != "agent" and not settings.models.retro:
        return Probe("model", "None is used.")
    programs = [client for client in paths.present_clients() if client in PROGRAMS]
    names = [settings.models.retro] if settings.models.retro else programs
    unserved = client_limits.without_a_writer(paths.present_clients())
    if not names:
        return Probe("model", " ".join(["None is used.", *unserved]))
    for name in names:
        if fault := backend_named(name).fault():
            return Probe(
                "model",
                f"{fault}.",
                "Install or start it, or change `models.retro` with `ax config`.",
            )
    spent, limits, last = budget.spent_today(), settings.models, budget.last_call()
    detail = (
        f"{', '.join(names)}. Today: {spent.calls} of {limits.daily_calls} calls, "
        f"{spent.input_tokens:,} of {limits.daily_input_tokens:,} input tokens."
    )
    if last and last.problem:
        fix = "Check that the client is logged in, or the server is up. `ax retro write ID` tries it now."
        return Probe("model", f"{detail} The last call, to {last.model}: {last.problem}", fix)
    return Probe("model", " ".join([detail, *unserved]))


def _launcher() -> Probe:
    path, fault = hooks.launcher_path(), paths.data_folder() / "launcher-fault"
    if fault.exists():
        said = one_line(
            fault.read_text(encoding="utf-8", errors="replace").strip().rpartition("\n")[2]
        )
        detail = f"It could not start ax at {times.local(fault.stat().st_mtime)}: {said}"
        return Probe("launcher", detail, "Run `ax install` again.", True)
    if not path.exists():
        detail = "It is missing, so the hooks do nothing."
        return Probe("launcher", detail, "Run `ax install` again.", True)
    if path.read_text(encoding="utf-8", errors="surrogateescape") != hooks.launcher_text():
        return Probe(
            "launcher",
            "It is out of date, or starts another copy of ax.",
            "Run `ax install` again.",
        )
    return Probe("launcher", f"{paths.tilde(path)}.")


def _background() -> Probe:
    log = paths.data_folder() / faults.NAME
    lines = log.read_text(encoding="utf-8", errors="replace").splitlines() if log.exists() else []
    entries = [line.split("\t", 2) for line in lines]
    recent = [
        entry
        for entry in entries
        if len(entry) == 3 and entry[0].isdigit() and int(entry[0]) > time.time() - clock.DAY
    ]
    if recent:
        at, where, problem = recent[-1]
        detail = f"{count(len(recent), 'fault')} in the last day. At {times.local(int(at))}, in the {where}: {problem}"
        return Probe(
            "background",
            detail,
            f"Run `ax ingest` to see if it lasts, then delete {paths.tilde(log)}.",
        )
    waiting = spool.waiting()
    sent_at = waiting[0].stem.partition("-")[0] if waiting else ""
    if sent_at.isdigit() and int(sent_at) / 1e9 < time.time() - STALLED_SPOOL_SECONDS:
        return Probe(
            "background", f"{count(len(waiting), 'hook event')} not yet read.", "Run `ax ingest`."
        )
    return Probe("background", "No faults in the last day.")
