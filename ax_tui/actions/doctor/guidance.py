"""Guidance that a client does not load, or loads only in part."""

import os
from pathlib import Path

from ax_tui.clients.setup.base import setup_of
from ax_tui.clients.setup.hiding import every_start
from ax_tui.clients.setup.serving import protected_clients
from ax_tui.clients.setup.starts import start_in
from ax_tui.core import documents
from ax_tui.core.clients import CLIENTS
from ax_tui.core.paths import Client, tilde
from ax_tui.core.places import Place
from ax_tui.core.probe import Probe
from ax_tui.core.text import count
from ax_tui.hook.loading import Guide, guides_at

MAX_SHOWN = 3


def examine_guidance(client: Client) -> Probe:
    """From this folder, and from the others of its checkout in which sessions begin."""
    here = Place(os.getcwd())
    starts = [start_in(Path.cwd(), client)]
    if here.git_folder:
        if client not in protected_clients(Path(here.root)):
            return Probe(f"{client} guidance", "It has no sessions in this repository.")
        starts += every_start(Path(here.root), client)
    problems: dict[str, tuple[str, str]] = {}
    for start in starts:
        guides = guides_at(start)
        loaded = b"\n".join(guide.loaded for guide in guides)
        for guide in guides:
            if garbled := documents.problem_in(guide.content, Path(guide.path)):
                problems[guide.path] = (garbled, "Until then the agents may misread it.")
            if (fix := setup_of(client).remedy(guide)) and guide.content.strip() not in loaded:
                problem = _problem_with(guide)
                where = f"Started in {tilde(start.folder or '')}, {CLIENTS[client].title}"
                problems[guide.path] = problems.get(guide.path) or (f"{where} {problem}.", fix)
    name, shown = f"{client} guidance", list(problems.values())[:MAX_SHOWN]
    if not shown:
        files = sum(bool(guide.loaded) for guide in guides_at(starts[0]))
        return Probe(name, f"It loads {count(files, 'file')} here, and passes over none.")
    more = f" ({len(problems)} files in all.)" if len(problems) > MAX_SHOWN else ""
    fixes = dict.fromkeys(fix for _, fix in shown)
    return Probe(name, " ".join(problem for problem, _ in shown) + more, " ".join(fixes))


def _problem_with(guide: Guide) -> str:
    file, by = tilde(guide.path), tilde(guide.by)
    return {
        "limit": f"loads {len(guide.loaded):,} of the {len(guide.content):,} bytes of {file}",
        "old": f"{guide.by} is too old to load {file}",
        "outside": f"skips {file}, which {by} imports from outside that folder",
        "overridden": f"loads {by} in place of {file}",
        "dropped": f"no longer loads {file}",
        "hidden": f"skips {file}, because {by} exists",
    }[guide.why]
