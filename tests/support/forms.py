"""Using the pages' forms in a browser."""

import json

from tests.support.browser import local_storage

REFUSED = r"status of 4\d\d|ERR_FAILED"  # What the console logs when the API refuses a form.


def keeping_token(url, user):
    """The `storage_state` of a browser that keeps a user's token for the site at `url`."""
    return local_storage(url, {"farkle.token": json.dumps({"version": 1, "token": user.token})})


def kept_token(page):
    return json.loads(page.evaluate("localStorage['farkle.token'] ?? '{}'")).get("token")


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def confirm(page):
    page.locator("#confirm [value=yes]").click()


def field(page, name):
    return page.locator(f'[name="{name}"]').first


def error_beside(page, name):
    return page.locator(f'[data-field="{name}"] > .error')
