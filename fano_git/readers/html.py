"""HTML as Markdown: answers that arrive in it, and whole pages."""

import re
import warnings
from typing import TYPE_CHECKING, Any

from fano_git.core.errors import FanoError
from fano_git.core.text import shorten

if TYPE_CHECKING:
    from bs4 import BeautifulSoup, Tag

_MOST_REPEATED = 100_000
_MAIN = "main, [role=main]"
_FURNITURE = (
    "title, script, style, noscript, template, svg, nav, [role=navigation], "
    "button:not(:is(h1, h2, h3, h4, h5, h6, dt) *), [hidden]:not([hidden=until-found]), "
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
            _repeat_tall_cells(soup)
            main = soup.select(f":is({_MAIN}):not(:is({_MAIN}) *)") or [soup]
            text = to_markdown("\n".join(map(str, main)), sup_symbol="<sup>", sub_symbol="<sub>")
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


def _repeat_tall_cells(soup: "BeautifulSoup") -> None:
    """Markdown has no cell of several rows, and without one the cells beside it would change columns."""
    repeated = 0
    for table in soup.select("table:has([rowspan])"):
        tall: dict[int, tuple[str, int, int]] = {}  # by column: its words, its width and its last row
        rows = (each for each in table.select("tr") if each.find_parent("table") is table)
        for number, row in enumerate(rows):
            column = 0
            for cell in row.find_all(["td", "th"], recursive=False):
                while column in tall and tall[column][2] >= number:
                    words, width, _ = tall[column]
                    cell.insert_before(soup.new_tag("td", string=words, colspan=str(width)))
                    column, repeated = column + width, repeated + 1
                if repeated > _MOST_REPEATED:
                    raise FanoError(
                        f"a page's tables are limited to {_MOST_REPEATED:,} merged cells. Split it."
                    )
                width, height = _span(cell, "colspan"), _span(cell, "rowspan")
                if height > 1:
                    tall[column] = shorten(cell.get_text(), 200), width, number + height - 1
                column += width


def _span(cell: "Tag", attribute: str) -> int:
    stated = str(cell.get(attribute, ""))
    return max(1, int(stated)) if re.fullmatch(r"\d{1,4}", stated) else 1
