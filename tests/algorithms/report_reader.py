"""Reading a report back as a tree, which also shows that it is well formed."""

import re
from pathlib import Path
from xml.etree import ElementTree


class Report:
    def __init__(self, path):
        self.html = Path(path).read_text(encoding="utf-8")
        self.body = ElementTree.fromstring(re.search("<body>.*</body>", self.html, re.DOTALL)[0])
        self.text = text_of(self.body)

    def texts(self, name):
        return [text_of(element) for element in self.body.iterfind(f".//{{*}}{name}")]

    def section(self, title):
        return next(one for one in self.body.iter("section") if one[0].text == title)

    def rows(self, title):
        """The cells of the tables in a section."""
        rows = self.section(title).iterfind(".//tbody/tr")
        return [[text_of(cell) for cell in row] for row in rows]


def text_of(element):
    return "".join(element.itertext())
