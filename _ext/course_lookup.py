"""The Sphinx extension that links the glossary and the API to the lessons."""

import html
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from tools.live.sections import GLOSSARY, Section, read_sections, readable
from tools.live.taught import where_taught

API = "chapters/api"
API_ENTRY = re.compile(r'<dt id="(\w+)\.(\w+)">.*?(?=</dt>)')


def as_in_jupyter(heading: str) -> str:
    """A heading's anchor, so that one link works on the site and in JupyterLab."""
    return heading.replace(" ", "-")


@cache
def sections_of(env: BuildEnvironment) -> list[Section]:
    """In the book's order."""
    found: list[Section] = []
    for page in env.config.external_site_map:
        number = re.match(r"chapters/0?(\d+)", page)
        name = (f"{number[1]}. " if number else "") + env.titles[page].astext()
        found += read_sections(page, name, env.get_doctree(page))
    return found


def _entries(tree: nodes.document) -> Iterator[tuple[str, nodes.paragraph]]:
    for entry in tree.findall(nodes.paragraph):
        if term := entry.next_node(nodes.strong):
            yield term.astext().removesuffix("."), entry


def add_anchors(app: Sphinx, tree: nodes.document) -> None:
    """To each entry of the glossary, and a row of its letters."""
    if app.env.docname == GLOSSARY:
        for term, entry in _entries(tree):
            entry["ids"].append(f"term-{nodes.make_id(term)}")
        top, *parts = tree.findall(nodes.section)
        letters = nodes.paragraph(classes=["ttv-letters"])
        for part in parts:
            letters += nodes.reference("", part[0].astext(), refid=part["ids"][0])
        top.insert(top.index(parts[0]), letters)


def named_things(env: BuildEnvironment) -> Iterator[dict[str, Any]]:
    """Where a search for a term of the glossary, or for a public name, leads first."""
    places = {(section.page, section.anchor): section for section in sections_of(env)}
    entries = list(_entries(env.get_doctree(GLOSSARY)))
    for is_its_name in (True, False):  # the others, such as "Also called", come second
        for name, entry in entries:
            link = next(entry.findall(addnodes.pending_xref))
            slugs = env.metadata[link["reftarget"]]["myst_slugs"]
            if link["reftargetid"] not in slugs:
                raise SystemExit(f"The glossary's link for {name} names no section.")
            section = places[link["reftarget"], slugs[link["reftargetid"]][1]]
            terms = [name, *re.split(r" and | \(", name)]
            others = [part.astext() for part in entry.findall(nodes.emphasis)]
            text = readable(entry).removeprefix(f"{name}.").rpartition(" (")[0].strip()
            about = {"name": name, "text": text, "title": section.title}
            if wanted := terms if is_its_name else others:
                place = {"link": section.link, "book": section.page_title}
                yield {"terms": wanted, **about, **place}
    for package, name in API_ENTRY.findall(env.get_doctree(API).astext()):
        text = f"In `course_utils.{package}`."
        place = {"link": f"{API}.html#{package}.{name}", "book": "API reference"}
        yield {"terms": [], "name": name, "title": name, "text": text, **place}


def link_the_api(
    app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any
) -> None:
    def with_links(entry: re.Match[str]) -> str:
        package, name = entry.groups()
        section = where_taught(package, name, sections_of(app.env))
        own = f'class="headerlink" href="#{package}.{name}" title="Link to {name}"'
        lesson = f'<a href="../{section.link}">{html.escape(section.full_title)}</a>'
        return f"{entry[0]}<a {own}>#</a><small>In the book: {lesson}</small>"

    if page == API:
        context["body"] = API_ENTRY.sub(with_links, context["body"])


def setup(app: Sphinx) -> dict[str, Any]:
    app.connect("doctree-read", add_anchors)
    app.connect("html-page-context", link_the_api)
    return {"parallel_read_safe": True}
