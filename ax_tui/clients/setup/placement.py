"""Where to write guidance, so that the clients that should load them do.

`checkout` is None for the user's own set-up.
"""

import json
import os
from collections.abc import Callable
from itertools import combinations
from pathlib import Path

from ax_tui.clients.setup.base import setup_of
from ax_tui.clients.setup.hiding import loss_from, planned_by
from ax_tui.clients.setup.serving import served_clients
from ax_tui.clients.setup.starts import start_in, usual_starts
from ax_tui.core import utf8
from ax_tui.core.clients import CLIENTS
from ax_tui.core.documents import with_lf
from ax_tui.core.markdown import parts_in
from ax_tui.core.paths import Client
from ax_tui.hook.loading import copies_at, has_line, text_at
from ax_tui.store.edits.edit import Edit, append_entry, insert_entry, resolved
from ax_tui.store.edits.pending import Pending


def entry_edits(
    checkout: Path | None,
    clients: list[Client],
    entry: str,
    earlier: list[Edit],
    only: Client | None = None,
    add: Callable[[Path, bytes | None, str], Edit] = append_entry,
    path_rule: tuple[list[str], str] | None = None,
) -> list[Edit]:
    """As few files as it takes for the clients to load an entry, after the `earlier` edits.

    A client gets none if each of its files would hide other guidance, lie past its limit, or show
    the others what is `only` for it. A `path_rule` is some globs and a lesson: a client that has
    rules for some paths gets one, unless it reads the line that another client needs.
    """
    others = [client for client in served_clients(checkout) if only not in (None, client)]
    chosen: list[Edit] = []

    def is_harmless(edits: list[Edit]) -> bool:
        is_kept_apart = not any(reach(each, edits) for each in others)
        return is_kept_apart and not loss_from(edits, checkout, earlier)

    def reach(client: Client, edits: list[Edit]) -> int:
        planned, words = planned_by([*earlier, *edits]), b" ".join(entry.encode().split())
        return sum(words in text_at(start, planned) for start in usual_starts(checkout, client))

    # A client that leaves no choice of file comes first, as the others may read that one too.
    for client in sorted(clients, key=lambda each: not CLIENTS[each].guidance.is_one_per_folder):
        best = chosen
        scoped = _path_rule(checkout, client, entry, *path_rule) if checkout and path_rule else {}
        for file in [*scoped, *candidates(checkout, client)]:
            if reach(client, best) == len(usual_starts(checkout, client)):
                break
            content = Pending(earlier).content(file)
            if file in scoped and content is not None:
                continue
            edits = [*chosen, scoped.get(file) or add(file, content, entry)]
            if reach(client, edits) > reach(client, best) and is_harmless(edits):
                best = edits
        chosen = best
    if all(CLIENTS[client].is_assumed for client in clients):
        return chosen

    def waste(edits: list[Edit]) -> tuple[int, int]:
        repeats = (copies(checkout, each, [*earlier, *edits], entry) - 1 for each in clients)
        return sum(max(0, each) for each in repeats), len(edits)

    # A later client's file may serve an earlier one too, or give it the entry again.
    if waste(chosen) <= (0, 1):
        return chosen
    reached = {client: reach(client, chosen) for client in clients}
    pool = {edit.path: edit for edit in chosen}
    for file in (file for client in clients for file in candidates(checkout, client)):
        pool[file] = pool.get(file) or add(file, Pending(earlier).content(file), entry)
    options = (
        list(edits)
        for size in range(1, len(chosen) + 1)
        for edits in combinations(pool.values(), size)
        if all(reach(client, list(edits)) >= had for client, had in reached.items())
    )
    return next(filter(is_harmless, sorted(options, key=waste)), chosen)


def copies(checkout: Path | None, client: Client, edits: list[Edit], line: str) -> int:
    """How often a session that begins at the root is given a line, after these edits."""
    words = b" ".join(line.encode().split())
    return copies_at(start_in(checkout, client), planned_by(edits), words)


def _path_rule(
    checkout: Path, client: Client, entry: str, globs: list[str], lesson: str
) -> dict[Path, Edit]:
    text = f"---\npaths: {json.dumps(globs, ensure_ascii=False)}\n---\n\n- {entry}\n".encode()
    return {file: Edit(file, None, text) for file in path_rule_files(checkout, client, lesson)}


def path_rule_files(checkout: Path, client: Client, lesson: str) -> list[Path]:
    """Where a lesson's rule for some paths goes. Empty if the client has no such rules."""
    folders = CLIENTS[client].guidance.rules_folders[:1]
    return [resolved(checkout / folder / f"ax-{lesson[:8]}.md") for folder in folders]


def is_loaded(
    checkout: Path | None, client: Client, edits: list[Edit], line: str, was: str = ""
) -> bool:
    """Wherever its sessions usually begin, after these edits."""
    line, planned = " ".join(line.split()), planned_by(edits)
    starts = usual_starts(checkout, client)
    return all(has_line(text_at(start, planned), line, was) for start in starts)


def import_edit(
    checkout: Path, client: Client, file: Path, line: str, earlier: list[Edit]
) -> Edit | None:
    """The one line that makes a client load a `line` of a file that it passes over, if it has imports."""
    spelling = CLIENTS[client].guidance.import_line
    for importer in candidates(checkout, client) if spelling else ():
        if importer != file and (content := Pending(earlier).content(importer)):
            # An import belongs to no section, so it goes at the top.
            parts = parts_in(with_lf(utf8.editable(content)))
            lines = [spelling.format(os.path.relpath(file, importer.parent)), ""]
            if parts and not parts[0].first and content == utf8.without_bom(content):
                edit = insert_entry(importer, content, 0, lines)
            else:
                edit = append_entry(importer, content, lines[0])
            if is_loaded(checkout, client, [*earlier, edit], line) and not loss_from(
                [edit], checkout, earlier
            ):
                return edit
    return None


def point_to(pending: Pending, checkout: Path, clients: list[Client], name: str, line: str) -> None:
    """Add a line for each client whose guidance does not name this file yet. `{}` is the way to it."""
    planned, wanted = planned_by(pending.edits), name.lower().encode()
    unaware = [
        client
        for client in clients
        if wanted not in text_at(start_in(checkout, client), planned).lower()
    ]
    for edit in entry_edits(checkout, unaware, line.format(name), pending.edits):
        file = edit.path
        if wanted not in (pending.content(file) or b"").lower():
            pending.append(file, line.format(os.path.relpath(checkout / name, file.parent)))


def candidates(checkout: Path | None, client: Client) -> list[Path]:
    """The files in which ax may put a client's entry, the best first."""
    files = setup_of(client).guidance_candidates(checkout, start_in(checkout, client))
    return [resolved(file) for file in files]
