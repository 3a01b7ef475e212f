"""`ax mcp`."""

import click

from ax_tui.core.paths import tilde
from ax_tui.ui.cli import output
from ax_tui.ui.cli.options import with_explained_faults


@click.command("mcp")
@click.option(
    "--http", "over_http", is_flag=True, help="Serve streamable HTTP on 127.0.0.1, not stdio."
)
@click.option(
    "--port", type=click.IntRange(0, 65_535), default=8521, show_default=True, help="With --http."
)
@click.option(
    "--idle-minutes",
    type=click.FloatRange(0, min_open=True),
    default=120,
    show_default=True,
    metavar="N",
    help="With --http, exit after this long unused.",
)
@with_explained_faults
def command(over_http: bool, port: int, idle_minutes: float) -> None:
    """Serve ax's tools to an agent. `ax install` registers this with the clients that it can.

    Example: ax mcp --http --port 8521
    """
    if not over_http:
        from ax_tui.ui.mcp.server import serve_stdio

        serve_stdio()
        return
    from ax_tui.ui.mcp.http import serve_http, token_file

    serve_http(
        port,
        idle_minutes * 60,
        lambda url: output.warn(f"Serving {url}. Its bearer token is in {tilde(token_file())}."),
    )
