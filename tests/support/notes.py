"""A few documents and claims for the tests of trees and of search."""

BREAD = "# Sourdough\n\nSourdough bread rises because wild yeasts in the starter give off carbon dioxide.\n"
STARS = "# Neutron stars\n\nA neutron star is the collapsed core of a massive star, and is very dense.\n"
TAXES = "# Filing taxes\n\nA sole trader must send in a tax return before the end of January each year.\n"
POINTS = "The Fano plane has seven points and seven lines."
DUAL = "The Fano plane is isomorphic to its dual."
TREES = """
trees:
  - id: library
    organizing_principle: By subject
    seed_folders:
      - {title: Baking, gist: "Bread, cakes and pastry"}
      - title: Science
        children: [{title: Astronomy, gist: Stars and planets}, Chemistry]
    dogma: {forbidden_concepts: [horoscope]}
  - id: minutes
    seed_folders: [Meetings]
    dogma: {required_context: [attendees]}
"""


def ingest(repo, *options, **texts):
    """Each document's id, by the stem of its file's name."""
    paths = [repo.outside(f"notes/{name}.md", text) for name, text in texts.items()]
    found = repo.json("ingest", *paths, *options)["documents"]
    return {each["source"].removesuffix(".md"): each["id"] for each in found}


def places(repo):
    """Each document's folder, by its source."""
    found, folder = {}, None
    for node in repo.json("browse"):
        folder = node["id"] if node["kind"] == "folder" else folder
        found |= {node["source"]: folder} if node["kind"] == "document" else {}
    return found


def stored(repo, document_id):
    [path] = repo.root.glob(f"knowledge/trees/**/*-{document_id[4:12]}.md")
    return path.relative_to(repo.root).as_posix()


def prose(subject, sentences=30):
    return " ".join(f"The {subject} has property number {n} in this account." for n in range(sentences))
