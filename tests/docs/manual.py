"""The pages of the manual, and the examples in them."""

import re

from harness import SOURCE

PAGES = [SOURCE / "README.md", SOURCE / "ARCHITECTURE.md", *sorted(SOURCE.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)


def blocks(page, *languages):
    return [(language, code) for language, code in BLOCK.findall(page.read_text())
            if language in languages]


def prose(page):
    return BLOCK.sub("", page.read_text())
