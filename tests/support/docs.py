"""The code blocks of the README and the docs."""

import re

from tests.support.specs import ROOT


def blocks(page, language):
    """A page's fenced blocks of one language, in order. `page` is a path from the repository's root."""
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)
