"""Guidance that a client does not load, or loads only in part."""

import os
from pathlib import Path

from ax_tui.clients.setup.hiding import every_start
from ax_tui.clients.setup.starts import start_in
from ax_tui.core import paths
from ax_tui.core.paths import Client, tilde
from ax_tui.core.places import Place
from ax_tui.core.probe import Probe
from ax_tui.core.text import count
from ax_tui.hook.loading import CODEX_NAMES, Guide, guides_at

MAX_SHOWN = 3


def examine_guidance(client: Client) -> Probe:
    """From this folder, and from the others of its checkout in which sessions begin."""
    here = Place(os.getcwd())
    starts = [start_in(Path.cwd(), client)]
    if here.git_folder:
        starts += every_start(Path(here.root), client)
    problems: dict[str, tuple[str, str]] = {}
    for start in starts:
        guides = guides_at(start)
        loaded = b"\n".join(guide.loaded for guide in guides)
        for guide in guides:
            if _is_missed(guide) and guide.content.strip() not in loaded:
                problem, fix = _explained(guide)
                where = f"Started in {tilde(start.folder or '')}, {paths.CLIENT_NAMES[client]}"
                problems[guide.path] = problems.get(guide.path) or (f"{where} {problem}.", fix)
    name, shown = f"{client} guidance", list(problems.values())[:MAX_SHOWN]
    if not shown:
        files = sum(bool(guide.loaded) for guide in guides_at(starts[0]))
        return Probe(name, f"It loads {count(files, 'file')} here, and passes over none.")
    more = f" ({len(problems)} files in all.)" if len(problems) > MAX_SHOWN else ""
    fixes = dict.fromkeys(fix for _, fix in shown)
    return Probe(name, " ".join(problem for problem, _ in shown) + more, " ".join(fixes))


def _is_missed(guide: Guide) -> bool:
    """A rule for some paths comes later, and a fallback is only meant for a folder with no other file."""
    is_fallback = guide.why == "overridden" and os.path.basename(guide.path) not in CODEX_NAMES
    return guide.why not in ("", "paths") and not is_fallback


def _explained(guide: Guide) -> tuple[str, str]:
    file, by = tilde(guide.path), tilde(guide.by)
    match guide.why:
        case "limit":
            return (
                f"loads {len(guide.loaded):,} of the {len(guide.content):,} bytes of {file}",
                f"Shorten it, or raise `project_doc_max_bytes` above {guide.by} in Codex's config.toml.",
            )
        case "old":
            return f"{guide.by} is too old to load {file}", "Update Claude Code."
        case "outside":
            return (
                f"skips {file}, which {by} imports from outside that folder",
                "Allow external imports when Claude Code asks, or start it higher up.",
            )
        case "overridden":
            return f"loads {by} in place of {file}", f"Merge the two, or delete {by}."
    return (
        f"skips {file}, because {by} exists",
        "To load both, put a CLAUDE.md with the line `@AGENTS.md` beside it.",
    )
