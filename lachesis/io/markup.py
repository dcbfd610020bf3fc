"""XML, streamed, with no entities and no network."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any

from lachesis.errors import InputError
from lachesis.io import text
from lachesis.io.files import File

FEED_BYTES = 64 * 1024


def rooted_at(*names: str) -> Callable[[File], object]:
    root = re.compile(rf"<(\w+:)?({'|'.join(names)})[\s>]".encode())
    return lambda file: text.opening(file).startswith(b"<") and root.search(text.opening(file))


def elements(file: File, *names: str) -> Iterator[Any]:
    """Each complete element with one of these names, in any namespace. See also `discard`."""
    return chain.from_iterable(_parse(file, "end", names))


def growing(file: File, name: str) -> Iterator[tuple[Any, bool]]:
    """The root as more and more is read, and whether it is complete.

    Until then the last child at each level may be unfinished. The others may be deleted.
    """
    root = None
    for started in _parse(file, "start", [name]):
        root = next(iter(started), None) if root is None else root
        if root is not None:
            yield root, False
    if root is not None:
        yield root, True


def contains(file: File, name: str, *others: str) -> bool:
    """Whether the file has such an element. `others` are the bulky ones to discard meanwhile."""
    for element in elements(file, name, *others):
        if local_name(element) == name:
            return True
        discard(element)
    return False


def discard(element: Any) -> None:
    """Free an element that has been read. The parser still needs it, but not its elder twin."""
    element.clear()
    before = element.getprevious()
    if before is not None and before.tag == element.tag:
        element.getparent().remove(before)


def local_name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def leaves(element: Any) -> dict[str, str]:
    """The text of everything inside an element, by name."""
    return {local_name(each): each.text for each in element.iterdescendants("{*}*") if each.text}


def _parse(file: File, event: str, names: Iterable[str]) -> Iterator[list[Any]]:
    from lxml import etree

    if b"<!ENTITY" in text.opening(file):
        raise InputError(f"{file.name} declares XML entities, which are never read.")
    parser = etree.XMLPullParser(
        [event],
        tag=[f"{{*}}{name}" for name in names],
        resolve_entities=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
        remove_blank_text=True,
        collect_ids=False,
    )
    try:
        with file.open() as stream:
            data = stream.read(FEED_BYTES).lstrip()
            while data:
                parser.feed(data)
                yield [element for _, element in parser.read_events()]
                data = stream.read(FEED_BYTES)
        parser.close()
    except etree.XMLSyntaxError as error:
        cause = re.sub(r",? line \d+.*", "", error.msg, flags=re.DOTALL).strip()
        raise InputError(
            f"{file.name}, line {error.lineno}: the XML is cut short or damaged ({cause})."
        ) from None
