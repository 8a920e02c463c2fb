import shutil
from functools import partial

import pytest
from playwright.sync_api import expect, sync_playwright

pytest.register_assert_rewrite("tests.browser.visitor")

from tests.browser.visitor import DESKTOP, PATIENCE_MS, PLAIN_HOST, Visitor  # noqa: E402
from tests.programs import require_program  # noqa: E402

OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    f"--host-resolver-rules=MAP {PLAIN_HOST} 127.0.0.1",
]


# Playwright runs an event loop in this thread, which must be gone before other tests start theirs.
@pytest.fixture(scope="package")
def playwright():
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="package")
def new_profile(playwright):
    # The shell is the same engine without a window's controls, which are most of a profile's cost.
    program = shutil.which("chromium-headless-shell") or require_program("chromium", "chromium")
    browser = playwright.chromium.launch(executable_path=program, args=[*OFFLINE, "--disable-gpu"])
    return partial(browser.new_context, reduced_motion="reduce")


@pytest.fixture
def visit(new_profile):
    """Opens a page in a browser profile of its own. An error in its console fails the test."""
    visitors = []

    def open_page(server, address="/", *, player=None, pace=0, screen=DESKTOP):
        visitors.append(Visitor(new_profile(viewport=screen), server, player, pace))
        return visitors[-1].go(address)

    yield open_page
    errors = [error for visitor in visitors for error in visitor.errors]
    for visitor in visitors:
        visitor.page.context.close()
    assert errors == []
