"""Real Chromium, and an app served to it over loopback. tests/e2e/conftest.py has their fixtures."""

import re
import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright
from werkzeug.serving import make_server

from tests.support.serving import serve_in_thread

# The headless shell is Chromium without its windows, which cost more than most tests' pages do.
BUILDS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
CHROMIUM = next(filter(None, map(shutil.which, BUILDS)), None)
QUIET = ("gpu", "quic", "background-networking", "component-update", "sync")
LONG_MARKUP = "<img src=x onerror=alert(1)>".ljust(80, "W")
PHONE, PROJECTOR = {"width": 360, "height": 640}, {"width": 1920, "height": 1080}

expect.set_options(timeout=60_000)  # Only a broken test waits this long.

# The least contrast between any text and what is painted behind it, by WCAG's formula.
LEAST_CONTRAST = """() => {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const luminance = (colours) => {
    for (const colour of colours) { canvas.fillStyle = colour; canvas.fillRect(0, 0, 1, 1); }
    const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((byte) => byte / 255)
      .map((part) => part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = (box) => box ? [...behind(box.parentElement), getComputedStyle(box).backgroundColor] : [];
  const hasText = (box) => [...box.childNodes].some((node) => node.nodeValue?.trim());
  const shown = [...document.querySelectorAll("body *")].filter(hasText)
    .filter((box) => box.checkVisibility());
  return Math.min(...shown.map((box) => {
    const ratio = luminance([getComputedStyle(box).color]) / luminance(behind(box));
    return Math.max(ratio, 1 / ratio);
  }));
}"""


class Site:
    """The app on a port of its own. It can go away, and come back on the same one."""

    def __init__(self, app):
        self._app, self.port = app, 0
        self.start()
        self.url = f"http://127.0.0.1:{self.port}"

    def start(self):
        server = make_server("127.0.0.1", self.port, self._app, threaded=True)
        self.port, self.stop = server.port, serve_in_thread(server)


def local_storage(url, items):
    """The `storage_state` of a browser that keeps these items for the site at `url`."""
    kept = [{"name": name, "value": value} for name, value in items.items()]
    return {"origins": [{"origin": url, "localStorage": kept}] if kept else []}


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=[f"--disable-{one}" for one in QUIET])


@contextmanager
def visiting(browser, url):
    """Gives a function that opens a page of the site at `url`, each in a browser context of its own.

    A `script` runs before each page's own. A console error that is not `expected`, or a request
    elsewhere, fails the test.
    """
    contexts, trouble = [], []

    def open_page(path, expected=None, script=None, **options):
        def logged(message):
            if message.type == "error" and not (expected and re.search(expected, message.text)):
                trouble.append(message.text)

        def watch(page):
            page.on("console", logged)
            page.on("pageerror", trouble.append)
            page.on("request", lambda sent: sent.url.startswith(f"{url}/") or trouble.append(sent.url))

        contexts.append(browser.new_context(base_url=url, **options))
        contexts[-1].on("page", watch)
        if script:
            contexts[-1].add_init_script(script)
        page = contexts[-1].new_page()
        page.goto(path.removeprefix("/v1"))
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert trouble == []
