"""A page's figures as SVG files that stand alone."""

import html
import re

from tools.lectures.pages import Page

FIGURE = re.compile(r"<figcaption>(.*?)</figcaption><svg (.*?)>(.*?</svg>)", re.S)
ROOT = (
    '<svg xmlns="http://www.w3.org/2000/svg" '
    'xmlns:xlink="http://www.w3.org/1999/xlink" '
    'stroke-linejoin="round" width="{}pt" height="{}pt" {}>'
)


def figure_files(page: Page) -> dict[str, str]:
    """Named by their order and their titles, and drawn in black."""
    files = {}
    for number, (caption, about, drawing) in enumerate(FIGURE.findall(page.html), 1):
        title = html.unescape(re.sub(r"<[^>]*>", "", caption))
        size = re.findall(r'viewBox="0 0 (\S+) ([^"]+)"', about)[0]
        words = re.findall(r"[a-z0-9]+", re.sub("['’]", "", title.lower()))[:8]
        files[f"{number:02}-{'-'.join(words)}.svg"] = (
            f"{ROOT.format(*size, about)}<title>{html.escape(title)}</title>"
            f"{drawing.replace('currentColor', '#000')}\n"
        )
    return files
