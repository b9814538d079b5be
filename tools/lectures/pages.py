"""A built page, without what only a website needs."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup, Tag
from jinja2 import Environment, FileSystemLoader, StrictUndefined

TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "static"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
)
AIMS = "you will be able to:"
ONLY_ON_THE_SITE = (
    ".headerlink, .ttv-launch, .ttv-launch-note, .ttv-live, .ttv-notice, noscript, "
    ".toctree-wrapper, details.hide, .ttv-source button"
)


@dataclass(frozen=True)
class Page:
    name: str  # as in _toc.yml
    html: str  # as it was built
    article: Tag

    @property
    def stem(self) -> str:
        return self.name.rpartition("/")[2]

    @property
    def title(self) -> str:
        return self.article("h1")[0].get_text().strip()

    @property
    def objectives(self) -> list[str]:
        """In HTML. Only a lesson has any."""
        for paragraph in self.article("p"):
            if paragraph.get_text().endswith(AIMS):
                items = paragraph.find_all_next("ul", limit=1)[0].select("li > p")
                return [item.decode_contents() for item in items]
        return []

    @property
    def quiz(self) -> list[dict[str, Any]]:
        widgets = self.article.select(".ttv-quiz")
        return [q for one in widgets for q in json.loads(str(one["data-settings"]))]


def read_page(site: Path, name: str) -> Page:
    html = (site / f"{name}.html").read_text("utf-8")
    start, end = html.index("<article"), html.rindex("</article>")
    article = BeautifulSoup(html[start:end], "html.parser")("article")[0]
    for part in article.select(ONLY_ON_THE_SITE):
        part.extract()
    return Page(name, html, article)
