"""The site as plain Markdown and data files, which MkDocs or Zensical can build with no plugin."""

import heapq
import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2

from fano_git.core.errors import count
from fano_git.core.text import fingerprint, one_line, shorten, slug
from fano_git.site import layout, markup
from fano_git.site.public import Claim, Publication

_HERE = Path(__file__).parent
_ON_HOME = 6
_LONGEST_LIST = 200


def files(publication: Publication, name: str) -> Iterator[tuple[str, str]]:
    """Each file's path and text."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_HERE / "pages"),
        autoescape=True,
        finalize=markup.escape,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {
        "rich": markup.rich,
        "tag_folder": _tag_folder,
        "counted": count,
        "claim": publication.claims.get,
    }
    environment.globals |= {"site": publication, "longest_list": _LONGEST_LIST}

    def page(folder: str, template: str, title: str, **values: Any) -> tuple[str, str]:
        # The theme prints a title as it is, so that is escaped too.
        meta = {
            "title": str(markup.escape(title)),
            "hide": ["navigation", "toc"],
            "search": {"exclude": template != "claim"},
        }
        front = "".join(f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in meta.items())
        body = environment.get_template(f"{template}.html").render(
            root="../" * folder.count("/"), title=title, **values
        )
        return f"{folder}index.md", f'---\n{front}---\n<div class="fano">\n{body}\n</div>\n'

    claims = publication.claims.values()
    blessed = [claim for claim in claims if claim.blessed]
    newest = heapq.nlargest(_ON_HOME, blessed, key=lambda claim: claim.blessed_at or "")
    tally = Counter(claim.foundation for claim in blessed)
    yield page("", "home", name, tally=tally, axioms=_load_bearing(publication), newest=newest)
    yield page("graph/", "graph", "Graph")
    yield page("tags/", "tags", "Topics")
    yield page("attention/", "attention", "Needs attention")
    for tag, tagged in publication.tags.items():
        yield page(f"tags/{_tag_folder(tag)}/", "tag", tag, claims=tagged)
    for claim in claims:
        # A search result shows the title first.
        title = "Weakened: " * (claim.foundation == "weakened") + shorten(markup.plain(claim.text), 70)
        yield page(f"c/{claim.id}/", "claim", title, claim=claim)
    for old in sorted(publication.withdrawn):
        yield page(f"c/{old}/", "withdrawn", "Withdrawn", id=old)
    for old, keeper in publication.merged.items():
        yield page(f"c/{old}/", "merged", "Merged", id=old, keeper=keeper)
    yield "graph.json", json.dumps(_graph(publication), ensure_ascii=False, separators=(",", ":"))
    yield "llms.txt", _for_models(publication, name)
    for asset in (_HERE / "assets").iterdir():
        yield f"assets/fano/{asset.name}", asset.read_text(encoding="utf-8")


def _tag_folder(tag: str) -> str:
    return tag if tag == slug(tag) else f"{slug(tag) or 'tag'}-{fingerprint(tag)[:6]}"


def _load_bearing(publication: Publication) -> list[tuple[Claim, int]]:
    """The axioms with most above them, among the fifty with most directly above them."""
    axioms = [
        each
        for each in publication.claims.values()
        if not (each.rests_on or each.fallen) and each.id in publication.supports
    ]
    likely = heapq.nlargest(50, axioms, key=lambda claim: len(publication.supports[claim.id]))
    return heapq.nlargest(
        _ON_HOME, ((claim, len(publication.above(claim.id))) for claim in likely), key=lambda pair: pair[1]
    )


def _graph(publication: Publication) -> dict[str, object]:
    claims = publication.claims
    gone = sorted(publication.supports.keys() - claims.keys())
    places = layout.places(
        dict.fromkeys(gone, ()) | {name: (*each.rests_on, *each.fallen) for name, each in claims.items()}
    )
    return {
        "nodes": [
            {
                "id": claim.id,
                "url": f"c/{quote(claim.id)}/",
                "insight": claim.text,
                **({"label": label} if (label := markup.plain(claim.text)) != claim.text else {}),
                "type": claim.type,
                "tags": claim.tags,
                "foundation": claim.foundation,
                "assumed": claim.assumed,
                "disputed": claim.disputed,
                "doubted": claim.doubted,
                "depends_on": claim.rests_on,
                "weakened_by": claim.fallen,
                "pending": claim.pending,
                "blessed_at": claim.blessed_at,
                "place": places[claim.id],
            }
            for claim in claims.values()
        ],
        "fallen": [{"id": name, "place": places[name]} for name in gone],
    }


def _for_models(publication: Publication, name: str) -> str:
    lines = [
        f"# {one_line(name)}",
        "",
        "> Reviewed claims. graph.json has the same, with the links between them.",
    ]
    sections = {
        "solid": "Solid",
        "pending": "With premises not yet reviewed",
        "weakened": "Weakened: do not rely on these",
    }
    for foundation, heading in sections.items():
        if claims := [claim for claim in publication.claims.values() if claim.foundation == foundation]:
            lines += ["", f"## {heading}", ""]
            lines += [
                f"- [{each.id}](c/{quote(each.id)}/): {one_line(each.text)}"
                f"{' (assumed)' * each.assumed}{' (disputed)' * each.disputed}{' (in doubt)' * each.doubted}"
                for each in claims
            ]
    return "\n".join([*lines, ""])
