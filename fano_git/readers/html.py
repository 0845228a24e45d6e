"""Answers that arrive as HTML."""

import re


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
