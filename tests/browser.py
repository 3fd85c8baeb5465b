"""Open a report in a real browser with no network."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright


@contextmanager
def opened(report):
    """The page. Any console error, dialog, broken image or request for another file fails the test."""
    chromium = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if not chromium:
        pytest.skip("no Chromium on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page, problems = browser.new_context(offline=True).new_page(), []
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", problems.append)
        page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.url == report.as_uri() or problems.append(request.url[:80]))
        page.goto(report.as_uri())
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        assert not page.locator("script").count()
        yield page
        assert not problems
