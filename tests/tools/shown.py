"""Records for ``show``, and a reader of the pages that it writes."""

import re
from pathlib import Path

from bs4 import BeautifulSoup

from tests.data import encoded, picture

HOSTILE = '</script><script>window.hit = 1</script><img src=x onerror="window.hit = 1">'
GOOD = (0.2, 0.2, 0.6, 0.7)


def detection(number, objects, shape=(48, 64), masks=()):
    """A record of the Object Detection API. An object is its id, its text and its box."""
    ids, texts, boxes = zip(*objects)
    sides = {f"image/object/bbox/{side}": at for side, at in zip(("ymin", "xmin", "ymax", "xmax"), zip(*boxes))}
    classes = {"image/object/class/label": ids, "image/object/class/text": texts}
    planes = {"image/object/mask": list(map(encoded, masks))} if len(masks) else {}
    return {"image/encoded": encoded(picture(number, (*shape, 3))), **classes, **sides, **planes}


class Page:
    def __init__(self, path):
        self._soup = BeautifulSoup(Path(path).read_text(encoding="utf-8"), "html.parser")
        for code in self._soup(["script", "style"]):
            code.decompose()
        self.text = " ".join(self._soup.get_text(" ").split())
        self.numbers = [int(title[1:]) for title in self.texts("figure b")]
        self.pictures = [image["src"] for image in self._soup.select("figure img")]
        absent = self._soup.select(".absent li")
        self.commands = {row.span.text: row.code.text for row in absent}
        here = [row("span") for row in self._soup.select("#histogram button")]
        counts = [(name.text, count.text) for name, count in here if count.text]
        counts += [(row.span.text, row.small.text) for row in absent]
        self.counts = {name: int(re.match(r"\d+", count.replace(",", ""))[0]) for name, count in counts}
        self.faults = {int(one.b.text[1:]): one.ul.text for one in self._soup("figure") if one.ul}

    def texts(self, selector):
        return [" ".join(element.text.split()) for element in self._soup.select(selector)]
