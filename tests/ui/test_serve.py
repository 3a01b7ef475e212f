"""`ax serve`: who is refused, and a triage in a real browser."""

import select
import shutil
import signal
import socket
import time

import aiohttp
import pytest
from playwright.sync_api import sync_playwright

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


@pytest.fixture
def served(world):
    with world.spawn("serve", "--port", "0", text=True) as process:
        process.next_link = lambda: process.stdout.readline().strip()
        select.select([process.stdout], [], [], 60)  # It has printed a link, so it is up.
        yield process
        process.send_signal(signal.SIGTERM)
        assert process.wait(20) == 0


async def status_of(client, url, **headers):
    try:
        if url.endswith("/ws"):
            async with client.ws_connect(url, headers=headers) as opened:
                return 101 if await opened.receive_bytes() else 0
        async with client.get(url, headers=headers) as response:
            return response.status
    except aiohttp.WSServerHandshakeError as refusal:
        return refusal.status


async def test_only_the_link_s_first_holder_gets_in_and_only_from_ax_s_own_page(served):
    link = served.next_link()
    site = link.partition("/?")[0]
    async with (
        aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True)) as owner,
        aiohttp.ClientSession() as stranger,
    ):
        for refused in (f"{site}/", f"{site}/?token=", f"{site}/?token=guess"):
            assert await status_of(stranger, refused) == 403
        assert await status_of(stranger, link, Host="shop.example") == 403
        async with owner.get(link) as response:
            page, html = str(response.url), await response.text()
        assert ("data-session-websocket-url" in html, "https://" in html) == (True, False)
        assert await status_of(stranger, link) == 403
        for url in (page, f"{page}ws"):
            assert await status_of(stranger, url, Origin=site) == 403
            assert await status_of(owner, url, Origin="http://shop.example") == 403
            assert await status_of(owner, url, Origin="http://127.0.0.1:1") == 403
            assert await status_of(owner, url, Origin=site, Host="shop.example") == 403
        assert await status_of(owner, f"{page}ws") == 403
        assert await status_of(owner, f"{page}ws", Origin=site) == 101
        assert served.next_link() != link


def test_a_port_in_use_is_explained(world):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = world.run("serve", "--port", taken.getsockname()[1])
    assert (result.code, "Choose another with --port" in result.err) == (1, True)


def test_a_triage_in_chromium(world, repo, served, request):
    if (chromium := shutil.which("chromium")) is None:
        (pytest.fail if request.config.getoption("--require-browser") else pytest.skip)(
            "needs chromium"
        )
    world.proposed(repo)
    link, received, requested = served.next_link(), [], []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        page = browser.new_page()
        page.on("request", lambda each: requested.append(each.url))
        # The terminal is drawn on a canvas, so its text is read from what the socket brings.
        page.on("websocket", lambda opened: opened.on("framereceived", received.append))

        def wait_for(text):
            deadline = time.monotonic() + 60
            while text not in b"".join(each for each in received if isinstance(each, bytes)):
                assert time.monotonic() < deadline, f"{text} never appeared"
                page.wait_for_timeout(50)

        page.goto(link)
        wait_for(b"Review the top fix")
        for key, text in (("Enter", b"Backtest"), ("a", b"Write it"), ("Enter", b"Accepted.")):
            page.keyboard.press(key)
            wait_for(text)
        page.screenshot(path=world.root / "browser.png")
        app = page.url
        for again in (link.partition("?")[0], link):
            page.goto(again, wait_until="commit")
            page.wait_for_url(app)
        stranger = browser.new_page()
        assert stranger.goto(link).status == 403
        assert "Open the latest link" in stranger.inner_text("body")
        browser.close()
    assert "uv run pytest" in (repo / "AGENTS.md").read_text()
    assert all(each.startswith(link.partition("?")[0]) for each in requested)
