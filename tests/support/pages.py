"""Fetching a page, and reading its markup as its reader would."""

import html
import re

MARKUP = "</title></svg><script>x()</script>\"' onfocus=x() {{7*7}} Zoë"
BROWSER = "text/html,application/xhtml+xml,*/*;q=0.8"


def text(markup):
    """As it is read: names and emphasis do not part words, and other tags do."""
    return " ".join(
        html.unescape(re.sub(r"<[^>]*>", " ", re.sub(r"</?(bdi|b|a)\b[^>]*>", "", markup))).split()
    )


def each(markup, tag):
    """The contents of every element of a tag that does not nest."""
    return re.findall(rf"<{tag}\b[^>]*>(.*?)</{tag}>", markup, re.S)


def table(markup):
    """A table's rows, each as its cells' text by their headings."""
    head, *rows = ([text(cell) for cell in each(row, "t[hd]")] for row in each(markup, "tr"))
    return [dict(zip(head, row, strict=True)) for row in rows]


def read(user, path, status=200, **headers):
    reply = user.call("GET", path.removeprefix("/v1"), Accept=BROWSER, **headers)
    assert (reply.status, reply.headers["Content-Type"]) == (status, "text/html; charset=utf-8")
    assert "default-src 'none'" in reply.headers["Content-Security-Policy"]
    return reply.body.decode()


def words(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def links(markup, pattern):
    return [html.unescape(link) for link in re.findall(f'href="({pattern}[^"]*)"', markup)]


def part(markup, tag, name):
    return re.search(f'<{tag} [^>]*id="{name}".*?</{tag}>', markup, re.S)[0]


def said(arena, path, name, tag="p"):
    """The text of one element of a page, as anyone reads it."""
    return text(part(read(arena.user, path), tag, name))
