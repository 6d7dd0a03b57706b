import os
import shutil

import pytest
from playwright.sync_api import Error, expect, sync_playwright

from ..support import finished_run, serving

expect.set_options(timeout=60_000)
_NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome")


@pytest.fixture(scope="package")
def browser():
    path = os.environ.get("GPGM_CHROMIUM") or next(filter(None, map(shutil.which, _NAMES)), None)
    with sync_playwright() as playwright:
        try:
            launched = playwright.chromium.launch(executable_path=path)
        except Error:
            if os.environ.get("CI"):
                raise
            pytest.skip("no Chromium: install it, or set GPGM_CHROMIUM to its path")
        yield launched
        launched.close()


@pytest.fixture
def page(browser):
    """A page that fails its test if it logs an error or asks another machine for anything."""
    context = browser.new_context(viewport={"width": 1440, "height": 900})
    problems = []
    context.on("console", lambda message: message.type == "error" and problems.append(message.text))
    context.on("weberror", lambda error: problems.append(str(error.error)))
    local = ("http://127.0.0.1:", "blob:", "data:", "file:")
    context.on("request", lambda request: request.url.startswith(local) or problems.append(request.url))
    yield context.new_page()
    seen = list(problems)
    context.close()
    assert not seen


@pytest.fixture
def run(workspace):
    return finished_run(workspace)


@pytest.fixture
def address(workspace, run, page):
    with serving(workspace) as found:
        yield found
        for tab in page.context.pages:
            tab.close()
