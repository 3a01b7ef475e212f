"""Whether Codex trusts a hook. ax only reads this: trusting is the user's step."""

import json
import re
import tomllib
from hashlib import sha256
from pathlib import Path

from ax_tui.clients.setup.hooks import Registered
from ax_tui.core import paths, utf8
from ax_tui.core.errors import AxError
from ax_tui.store.edits.edit import content_of, resolved

TRUST_STEP = (
    "Codex runs a hook only once you trust it: start `codex`, and accept at “Hooks need review”."
)


def untrusted(file: Path, hooks: list[Registered]) -> list[str]:
    """The events whose hooks Codex would skip."""
    config = paths.client_folder("codex") / "config.toml"
    try:
        values = tomllib.loads(utf8.decode(content_of(config) or b"", paths.tilde(config)))
        states = values.get("hooks", {}).get("state", {})
        trusted = {
            (key.split(":", key.count(":") - 2)[-1], state.get("trusted_hash"))
            for key, state in states.items()
            if resolved(Path(key.rsplit(":", 3)[0])) == file and state.get("enabled", True)
        }
    except (tomllib.TOMLDecodeError, AttributeError) as error:
        raise AxError(f"Cannot read {paths.tilde(config)}: {error}.") from None
    return [hook.event for hook in hooks if (position_of(hook), hash_of(hook)) not in trusted]


def position_of(hook: Registered) -> str:
    return f"{_snake_case(hook.event)}:{hook.group_index}:{hook.hook_index}"


def hash_of(hook: Registered) -> str:
    identity = {"event_name": _snake_case(hook.event), "hooks": [{"async": False} | hook.hook]}
    matcher = {"matcher": hook.matcher} if hook.matcher else {}
    text = json.dumps(identity | matcher, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{sha256(text.encode(errors='replace')).hexdigest()}"


def _snake_case(event: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", event).lower()
