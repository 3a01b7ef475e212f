"""Where a server takes the text and who pays, and how any back end names an address."""

import ipaddress
import os
from urllib.parse import urlsplit

from ax_tui.clients.models.backend import Terms

_NOBODY = "nobody: the server is on this machine"


def server_terms(url: str, model: str, key_variable: str) -> Terms:
    host, has_key = host_of(url), bool(os.environ.get(key_variable))
    key = f"the API key in {key_variable}"
    if not is_local(url):
        return Terms(host, f"{key}, if {host} charges" if has_key else f"whoever runs {host}", None)
    if model.endswith((":cloud", "-cloud")):
        return Terms(f"Ollama's cloud, through {host}", "your Ollama account", None)
    payer = f"{key}, if the server passes the call on" if has_key else _NOBODY
    return Terms(f"{host}, on this machine", payer, None)


def host_of(url: str) -> str:
    """Host and port alone: the rest of a URL can hold a secret."""
    try:
        parts = urlsplit(url)
        if parts.hostname:
            name = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname
            return name + (f":{parts.port}" if parts.port else "")
    except ValueError:
        pass
    return "an address that ax cannot read"


def is_local(url: str) -> bool:
    try:
        name = urlsplit(url).hostname or ""
        return name in ("localhost", "0.0.0.0") or ipaddress.ip_address(name).is_loopback
    except ValueError:
        return False
