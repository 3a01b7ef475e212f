"""`ax recall`."""

import click

from ax_tui.core import times
from ax_tui.core.errors import UsageError
from ax_tui.core.ids import short_id
from ax_tui.core.paths import tilde
from ax_tui.core.text import clip, plain, reference
from ax_tui.history.queries.recall import SOURCES, Hit, Source, recall
from ax_tui.history.queries.scope import Scope
from ax_tui.ui.cli import output
from ax_tui.ui.cli.options import json_option, limit_of
from ax_tui.ui.cli.scopes import explain_if_empty, with_filters
from ax_tui.ui.display import shapes


@click.command(
    "recall", context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]}
)
@click.argument("words", metavar="QUERY", nargs=-1, required=True)
@click.option("--sources", metavar="LIST", help=f"Some of: {','.join(SOURCES)}.")
@limit_of(10)
@json_option
@with_filters
def command(
    words: tuple[str, ...], sources: str | None, limit: int, as_json: bool, scope: Scope
) -> None:
    """Search the history, best first. In a repository, only that repository's.

    Any text is a query. "Quoted words" are a phrase, and a final * makes a prefix.

    Example: ax recall cart rounding --sources commit,turn --since 30d
    """
    query = " ".join(words)
    hits, is_partial = recall(query, scope, _sources(sources), limit)
    explain_if_empty(hits, scope, f"match for {clip(query, 60)!r}")
    if as_json:
        output.print_json({"hits": list(map(shapes.hit, hits)), "partial": is_partial})
        return
    if is_partial:
        output.warn("Nothing has all of those words. These have some of them.")
    for hit in hits:
        _print(hit)
    if first := next((hit.session for hit in hits if hit.session), None):
        click.secho(plain(f"Resume the first session: {first.resume_command}"), dim=True)


def _sources(given: str | None) -> list[Source]:
    names = [each.strip().lower() for each in given.split(",")] if given else SOURCES
    if unknown := [name for name in names if name.removesuffix("s") not in SOURCES]:
        raise UsageError(f"There is no source {unknown[0]!r}. Choose from: {', '.join(SOURCES)}.")
    return [source for source in SOURCES if source in names or f"{source}s" in names]


def _print(hit: Hit) -> None:
    """With click's own styles, as loading Rich would take longer than the search."""
    project = (hit.repository or "").rpartition("/")[2]
    title = clip(hit.session.title, 60) if hit.session else ""
    facts = " · ".join(filter(None, [times.local(hit.at), project, title]))
    label = f"commit {hit.id[:7]}" if hit.source == "commit" else hit.kind
    click.echo(f"{click.style(label, fg='cyan', bold=True)} {click.style(plain(facts), dim=True)}")
    text = hit.snippet
    for start, end in reversed(hit.highlights):
        text = text[:start] + click.style(text[start:end], fg="yellow", bold=True) + text[end:]
    click.echo(f"  {text}")
    click.secho(plain(f"  {_how_to_open(hit)}\n"), dim=True)


def _how_to_open(hit: Hit) -> str:
    opening = hit.open_command or tilde(hit.id)
    if hit.source == "lesson":
        return opening.replace(hit.id, short_id(hit.id))
    return (
        opening.replace(hit.session.id, reference(hit.session.id, None)) if hit.session else opening
    )
