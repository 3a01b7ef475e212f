"""`ax config`."""

from typing import cast

import click
import msgspec

from ax_tui.core import config, paths
from ax_tui.core.errors import UsageError
from ax_tui.ui.cli import output
from ax_tui.ui.cli.options import json_option, with_store


def _keys(context: click.Context, _: click.Parameter, typed: str) -> list[str]:
    keys = [] if context.params.get("words") else config.flattened(config.Config())
    return [each for each in keys if each.startswith(typed)]


@click.command("config", context_settings={"ignore_unknown_options": True})
@click.argument("words", nargs=-1, metavar="[KEY [VALUE]]", shell_complete=_keys)
@json_option
@with_store
def command(words: tuple[str, ...], as_json: bool) -> None:
    """Show every setting, show one, or set one.

    Example: ax config retros.mode agent
    """
    if words[:1] in (("get",), ("set",), ("show",), ("list",)):
        words = words[1:]
    if len(words) == 1 and "=" in words[0]:
        words = tuple(words[0].split("=", 1))
    if len(words) > 2:
        raise UsageError("Give a key and at most one value, as in `ax config prime.budget 1500`.")
    if words:
        _one(words, as_json)
    elif as_json:
        output.print_json(
            {"path": str(paths.config_file()), "settings": config.flattened(config.load())}
        )
    else:
        import tomli_w

        settings = tomli_w.dumps(msgspec.to_builtins(config.load()))
        output.say(f"# {paths.tilde(paths.config_file())}\n{settings.rstrip()}")


def _one(words: tuple[str, ...], as_json: bool) -> None:
    key = words[0]
    config.ensure_known(key)
    if len(words) == 2:
        from ax_tui.fixes.delivery.hook_files import compile_hook_files

        if key.startswith(("keys.", "tui.")):
            from ax_tui.ui.tui.preferences import ensure_valid

            ensure_valid(key, words[1])
        value = _exclude(words[1]) if key == "ingest.exclude" else config.set_value(key, words[1])
        compile_hook_files()
    else:
        value = config.flattened(config.load()).get(key, "")
    if as_json:
        output.print_json({"key": key, "value": value})
    else:
        output.say(f"{key} = {_as_typed(value)}" if len(words) == 2 else _as_typed(value))


def _as_typed(value: object) -> str:
    if isinstance(value, list | tuple):
        return ",".join(value)
    return str(value).lower() if isinstance(value, bool) else str(value)


def _exclude(typed: str) -> object:
    before = config.load_or_default().ingest.exclude
    after = cast("list[str]", config.set_value("ingest.exclude", typed))
    if dropped := [each for each in before if each not in after]:
        output.warn(f"No longer excluded: {', '.join(dropped)}. Separate several with commas.")
    for folder in config.not_folders(after):
        output.warn(f"There is no folder {folder!r}. Check its spelling.")
    if after:
        output.warn("What ax has already read from there stays until `ax forget --folder DIR`.")
    return after
