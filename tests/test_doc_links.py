"""Every link from one page of the manual to a file or a heading leads somewhere."""

import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def parse(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def links(page):
    spans = (span for block in parse(page) for span in block.children or [])
    return filter(None, (span.attrs.get("href") or span.attrs.get("src") for span in spans))


def anchors(page):
    """As GitHub makes them from the headings."""
    blocks = parse(page)
    headings = (blocks[at + 1] for at, block in enumerate(blocks) if block.type == "heading_open")
    texts = ("".join(span.content for span in heading.children) for heading in headings)
    return {re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in texts}


def leads_somewhere(page, link):
    address = urlsplit(unquote(link))
    if address.scheme:
        return True
    target = page.parent / address.path if address.path else page
    return target.exists() and (not address.fragment or address.fragment in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_resolve(page):
    broken = [link for link in links(page) if not leads_somewhere(page, link)]
    assert not broken, " ".join(broken)
