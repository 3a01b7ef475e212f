"""Settings: what they mean, and reading and writing `config.toml`."""

import contextlib
import os
import re
import tomllib
from collections.abc import Iterable
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from ax_tui.core import faults, paths, utf8
from ax_tui.core.clients import PROGRAMS
from ax_tui.core.errors import AxError, UsageError

RetroMode = Literal["derived", "agent", "inline"]
ModelName = Annotated[
    str, Meta(pattern=rf"^(|({'|'.join(PROGRAMS)})(:[^\s-]\S*)?|https?://[^\s#@]+(#\S+)?)$")
]
MODEL_NAMES = (
    ", ".join([*PROGRAMS, *(f"{name}:MODEL" for name in PROGRAMS)])
    + ", or a URL such as http://localhost:11434/v1#MODEL"
)


class _Section(Struct, forbid_unknown_fields=True, frozen=True):
    pass


class Retros(_Section, frozen=True):
    mode: RetroMode = "derived"
    idle_minutes: Annotated[int, Meta(ge=1, le=100_000)] = 30
    max_fork_tokens: Annotated[int, Meta(ge=0, le=10**7)] = 100_000


class Ingest(_Section, frozen=True):
    exclude: tuple[Annotated[str, Meta(pattern=r"^(~|/|[A-Za-z]:[\\/])[^*?]*$")], ...] = ()
    workers: Literal["auto"] | Annotated[int, Meta(ge=0, le=16)] = "auto"


class Prime(_Section, frozen=True):
    # Both clients cut injected text at about 10,000 characters.
    budget: Annotated[int, Meta(ge=0, le=9_500)] = 2_000


class Models(_Section, frozen=True):
    retro: ModelName = ""
    reflect: ModelName = ""
    student: ModelName = ""
    teacher: ModelName = ""
    optimize_seconds: Annotated[int, Meta(ge=1, le=86_400)] = 600
    timeout_seconds: Annotated[int, Meta(ge=1, le=3_600)] = 180
    daily_calls: Annotated[int, Meta(ge=0, le=10**6)] = 20
    daily_input_tokens: Annotated[int, Meta(ge=0, le=10**10)] = 500_000


class Reflect(_Section, frozen=True):
    background: bool = False


class Gates(_Section, frozen=True):
    promote: Literal["ask", "auto"] = "ask"


class Tui(_Section, frozen=True):
    theme: str = "textual-dark"


class Config(_Section, frozen=True):
    ingest: Ingest = Ingest()
    retros: Retros = Retros()
    prime: Prime = Prime()
    models: Models = Models()
    reflect: Reflect = Reflect()
    gates: Gates = Gates()
    tui: Tui = Tui()
    # The keys for each of the app's actions, by its group and then its name.
    keys: dict[str, dict[str, str]] = {}


_EXCLUSION = "(?i)ingest|exclude"
_KEY_SETTING = re.compile(r"keys\.\w+\.\w+")
_CHOICES = {
    "gates.promote": "ask or auto",
    "reflect.background": "true or false",
    "retros.mode": "derived, agent or inline",
    "models": MODEL_NAMES,
    "ingest.workers": "auto, or a number from 0 to 16",
    "ingest": 'a list of whole folders with no wildcards: ["~/a", "~/b"] in the file, or ~/a,~/b on the command line',
}


def load() -> Config:
    return _validated(stored(), AxError, f"{paths.tilde(paths.config_file())}: ")


def load_or_default() -> Config:
    """For work in the background, which a typing slip must not stop. The defaults spend nothing."""
    try:
        return load()
    except AxError as error:
        faults.log(str(paths.data_folder()), "config", str(error))
        return Config()


def flattened(config: Config) -> dict[str, Any]:
    sections = msgspec.to_builtins(config)
    sections |= {f"keys.{group}": own for group, own in sections.pop("keys").items()}
    return {f"{name}.{key}": value for name, own in sections.items() for key, value in own.items()}


def stored() -> dict[str, Any]:
    """The settings, without defaults. Only what the file says."""
    try:
        return tomllib.loads(_text())
    except tomllib.TOMLDecodeError as error:
        raise AxError(
            f"{paths.tilde(paths.config_file())} is not valid TOML: {error}. Fix that line."
        ) from None


def excluded_folders() -> tuple[str, ...]:
    """A slip must not let them in, so one that may be about them is an error."""
    try:
        own = {
            name: each for name, each in stored().items() if re.search(_EXCLUSION, f"{name}{each}")
        }
    except AxError:
        with contextlib.suppress(OSError):
            data = paths.config_file().read_bytes()
            if utf8.is_text(data) and not re.search(_EXCLUSION, utf8.mended(data)):
                return ()
        raise
    return _validated(own, AxError, f"{paths.tilde(paths.config_file())}: ").ingest.exclude


def not_folders(excluded: Iterable[str]) -> list[str]:
    """They still count, as a folder may be gone or not yet made, but most are slips."""
    return [each for each in excluded if not os.path.isdir(os.path.expanduser(each))]


def _text() -> str:
    return utf8.decode(_content(), paths.tilde(paths.config_file()))


def _content() -> bytes:
    path = paths.config_file()
    try:
        return path.read_bytes()
    except FileNotFoundError:
        if path.is_symlink():
            raise AxError(
                f"{paths.tilde(path)} is a link to {os.readlink(path)}, which does not exist. "
                "Mend the link, or delete it."
            ) from None
        return b""
    except OSError as error:
        raise AxError(
            f"Cannot read {paths.tilde(path)}: {error.strerror}. Fix that and try again."
        ) from error


def _validated(values: dict[str, Any], error_type: type[AxError], where: str = "") -> Config:
    try:
        return msgspec.convert(values, Config, strict=False)
    except msgspec.ValidationError as error:
        problem, _, key = str(error).partition(" - at `$.")
        key = key.removesuffix("`")
        choices = _CHOICES.get(key) or (
            _CHOICES.get(key.partition(".")[0])
            if "regex" in problem or "array" in problem
            else None
        )
        advice = f"Use {choices}." if choices else f"The settings are {_known_beside(key)}."
        problem = "that value is not allowed" if choices else problem[0].lower() + problem[1:]
        raise error_type(f"{where}{key or 'settings'}: {problem}. {advice}") from None


def _known_beside(key: str) -> str:
    known = list(flattened(Config()))
    section = key.partition(".")[0]
    return ", ".join([each for each in known if each.startswith(f"{section}.")] or known)


def ensure_known(key: str) -> None:
    if key not in (known := flattened(Config())) and not _KEY_SETTING.fullmatch(key):
        raise UsageError(f"There is no setting {key!r}. Choose from: {', '.join(known)}.")


def set_value(key: str, typed: str) -> object:
    """Validate and save one setting, keeping the file's comments. Returns the saved value."""
    ensure_known(key)
    section, *tables, name = key.split(".")

    def nested(value: object) -> dict[str, Any]:
        return {section: {tables[0]: {name: value}} if tables else {name: value}}

    is_list = isinstance(flattened(Config()).get(key), tuple)
    given = [each.strip() for each in typed.split(",") if each.strip()] if is_list else typed
    value = flattened(_validated(nested(given), UsageError))[key]
    value = list(value) if is_list else value
    if not isinstance(stored().get(section, {}), dict) or tables:
        load()  # Says what is wrong with the file.
    if text := _text():
        from ax_tui.core import toml_text

        _save(toml_text.with_values(text, nested(value)))
    else:
        import tomli_w

        _save(tomli_w.dumps(nested(value)))
    return value


def _save(text: str) -> None:
    try:
        paths.config_file().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        paths.write_private(paths.config_file().resolve(), utf8.encode_like(_content(), text))
    except OSError as error:
        raise AxError(
            f"Cannot write {paths.tilde(paths.config_file())}: {error.strerror}."
        ) from error


def model_in_use() -> str:
    """Empty unless the user has turned a model on."""
    settings = load_or_default()
    clients = paths.present_clients() if settings.retros.mode == "agent" else []
    return settings.models.retro or next((each for each in clients if each in PROGRAMS), "")
