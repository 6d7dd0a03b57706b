import os
import re
import shutil
import threading

import flask
import pytest
import waitress
from playwright.sync_api import Error, expect, sync_playwright

from app import HOST, create_app
from gpgm_core.jobs.queue import Queue

from ..support import finished_run

expect.set_options(timeout=60_000)
_NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome")
# Chromium draws parts of its own window as web pages, even when it is headless.
_WINDOW_FEATURES = (
    "InitialWebUI",
    "PreloadTopChromeWebUI",
    "WebUIOmniboxAimPopup",
    "WebUIOmniboxFullPopup",
    "WebUIOmniboxPopup",
    "WebUIReloadButton",
)
# Our list of disabled features replaces Playwright's, so it repeats those of Chromium's own.
_PLAYWRIGHT_FEATURES = (
    "AimEnabled",
    "AvoidCorsURLLoaderRestartOnRedirect",
    "AvoidUnnecessaryBeforeUnloadCheckSync",
    "DestroyProfileOnBrowserClose",
    "HttpsFirstBalancedModeAutoEnable",
    "HttpsUpgrades",
    "LensOverlay",
    "MediaRouter",
    "NetworkTimeServiceQuerying",
    "OptimizationHints",
    "PaintHolding",
    "PreconnectToSearch",
    "SuppressFullscreenFromUnfocusedView",
    "TcpPortRandomizationWin",
    "ThirdPartyStoragePartitioning",
)
_SWITCHES = [
    "--disable-gpu",  # emulating one is slower than going without
    "--process-per-site",  # tabs in one process share compiled scripts
    "--js-flags=--max-opt=1 --no-flush-bytecode",  # a page closes before optimising it pays
    "--disable-features=" + ",".join(_WINDOW_FEATURES + _PLAYWRIGHT_FEATURES),
]


@pytest.fixture(scope="package")
def browser():
    path = os.environ.get("GPGM_CHROMIUM") or next(filter(None, map(shutil.which, _NAMES)), None)
    with sync_playwright() as playwright:
        try:
            launched = playwright.chromium.launch(executable_path=path, args=_SWITCHES)
        except Error:
            if os.environ.get("CI"):
                raise
            pytest.skip("no Chromium: install it, or set GPGM_CHROMIUM to its path")
        yield launched
        launched.close()


@pytest.fixture(scope="package")
def context(browser, server):
    """One window, and one server, serve all tests, so that the scripts are compiled once."""
    context = browser.new_context(viewport={"width": 1440, "height": 900})
    context.set_default_timeout(60_000)
    # A blank page of the same site keeps the window open, and the tabs' process alive.
    context.new_page().goto(f"http://{HOST}:{server.effective_port}/")
    return context


@pytest.fixture(scope="package")
def server():
    blank = flask.Flask(__name__)
    blank.get("/")(lambda: '<link rel="icon" href="data:,">')
    # Without poll, the server dies if earlier tests have left 1,024 files open in this process.
    server = waitress.create_server(blank, host=HOST, port=0, threads=8, asyncore_use_poll=True)
    threading.Thread(target=server.run, daemon=True).start()
    return server


def is_fault(message):
    """Chromium logs each refused figure or export as an error, though the page shows it well."""
    is_refusal = re.search(r"responded with a status of 4\d\d", message.text)
    is_own_route = re.search(r":\d+/(figure|export)/", message.location["url"])
    return message.type == "error" and not (is_refusal and is_own_route)


@pytest.fixture
def page(context):
    """A page that fails its test if it logs an error or asks another machine for anything."""
    problems, local = [], ("http://127.0.0.1:", "blob:", "data:", "file:")
    listeners = {
        "console": lambda message: is_fault(message) and problems.append(message.text),
        "weberror": lambda error: problems.append(str(error.error)),
        "request": lambda request: request.url.startswith(local) or problems.append(request.url),
    }
    for event, listener in listeners.items():
        context.on(event, listener)
    yield context.new_page()
    for event, listener in listeners.items():
        context.remove_listener(event, listener)
    for tab in context.pages[1:]:
        tab.close()
    assert not problems


@pytest.fixture
def run(workspace):
    return finished_run(workspace)


@pytest.fixture
def address(server, workspace, run):
    server.application = create_app(Queue(workspace)).server
    return f"http://{HOST}:{server.effective_port}/"
