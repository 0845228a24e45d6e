"""HTML as Markdown: answers that arrive in it, and whole pages."""

import re
import warnings

from fano_git.core.errors import FanoError

_FURNITURE = (
    "head, script, style, noscript, template, svg, nav, button, [hidden], [role=navigation], "
    "body > header, body > footer, a.headerlink"
)


def to_markdown(html: str) -> str:
    from markdownify import markdownify

    # Escaping would put backslashes into formulas.
    text = markdownify(
        html,
        heading_style="ATX",
        bullets="-",
        escape_asterisks=False,
        escape_underscores=False,
        strip=["img"],
    )
    return re.sub(r"\n{3,}", "\n\n", text).strip()


def page(data: bytes) -> tuple[str, str]:
    """A page's main text, and its title."""
    from bs4 import BeautifulSoup, ParserRejectedMarkup

    try:
        with warnings.catch_warnings(action="ignore"):
            soup = BeautifulSoup(data, "html.parser")
            title = soup.title.get_text() if soup.title else ""
            for element in soup.select(_FURNITURE):
                if not (element.name == "header" and element.h1):
                    element.decompose()
            # Any other link leads nowhere from here, or names a place on the user's machine.
            for link in soup.select("a:not([href^=http])"):
                link.unwrap()
            text = to_markdown(str(soup.select_one("main, [role=main]") or soup))
            return text.replace("\r\n", "\n"), title
    except (RecursionError, ParserRejectedMarkup):
        raise FanoError("this HTML is broken, or nests too deeply to read. Save the page as text.") from None
