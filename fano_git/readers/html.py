"""HTML as Markdown: answers that arrive in it, and whole pages."""

import re
import warnings
from typing import TYPE_CHECKING, Any

from fano_git.core.errors import FanoError

if TYPE_CHECKING:
    from bs4 import BeautifulSoup

_FURNITURE = (
    "head, title, script, style, noscript, template, svg, nav, button, [hidden], [role=navigation], "
    "body > header, body > footer, a.headerlink"
)


def to_markdown(html: str, **options: Any) -> str:
    from markdownify import markdownify

    # Escaping would put backslashes into formulas.
    text = markdownify(
        html,
        heading_style="ATX",
        bullets="-",
        escape_asterisks=False,
        escape_underscores=False,
        strip=["img", "video"],
        **options,
    )
    return re.sub(r"\n{3,}", "\n\n", text).strip()


def page(data: bytes) -> tuple[str, str]:
    """A page's main text, and its title."""
    from bs4 import BeautifulSoup, ParserRejectedMarkup

    try:
        with warnings.catch_warnings(action="ignore"):
            soup = BeautifulSoup(data, "lxml", huge_tree=True)
            _spell_out_formulas(soup)
            title = soup.title.get_text() if soup.title else ""
            for element in soup.select(_FURNITURE):
                if not (element.name == "header" and element.h1):
                    element.decompose()
            # Any other link leads nowhere from here, or names a place on the user's machine.
            for link in soup.select("a:not([href^=http])"):
                link.attrs.clear()
            main = soup.select_one("main, [role=main]") or soup
            text = to_markdown(str(main), sup_symbol="<sup>", sub_symbol="<sub>")
            return text.replace("\r\n", "\n"), title
    except (RecursionError, ParserRejectedMarkup):
        raise FanoError("this HTML is broken, or nests too deeply to read. Save the page as text.") from None


def _spell_out_formulas(soup: "BeautifulSoup") -> None:
    """As bare text, one half would read as 12."""
    for formula in soup.select(".katex, math:not(.katex math), script[type^='math/tex']"):
        source = formula.select_one("annotation[encoding$=tex]") if formula.name != "script" else formula
        tex = source.get_text() if source else formula.get("alttext")
        formula.replace_with(f"${str(tex).strip()}$" if tex else str(formula))
    for picture in soup.select("img[alt]"):
        picture.replace_with(str(picture["alt"]))
