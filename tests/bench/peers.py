"""Other tools on the same history, each in a namespace with no network."""

import json

NO_NETWORK = ["unshare", "--user", "--map-root-user", "--net"]
TOKENS = {
    "input": "inputTokens",
    "output": "outputTokens",
    "cache_read": "cacheReadTokens",
    "cache_write": "cacheCreationTokens",
}


def agentsview_sync(home, program):
    return home.run(*NO_NETWORK, program, "sync", AGENTSVIEW_NO_DAEMON="1", DO_NOT_TRACK="1")


def token_figures(home, sessions, ccusage):
    for client in ("claude", "codex"):
        peer = home.run(*NO_NETWORK, ccusage, client, "daily", "--offline", "--json")
        theirs = json.loads(peer.out)["totals"]
        ours = {
            kind: sum(e["tokens"][kind] for e in sessions if e["client"] == client)
            for kind in TOKENS
        }
        unequal = [
            f"{kind} {ours[kind] / max(1, theirs.get(key, 0)):.3f}x"
            for kind, key in TOKENS.items()
            if ours[kind] != theirs.get(key, 0)
        ]
        found = ", ".join(unequal) or "equal"
        yield (
            f"Tokens of {client}, over ccusage's",
            found if theirs.get("totalTokens") else "it read none",
        )
