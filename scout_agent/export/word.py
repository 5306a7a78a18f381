"""A report as a Word file: a zip of the XML parts in templates/word."""

from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from scout_agent.export.captions import Citations
from scout_agent.export.charts import height_of, to_word, to_workbook
from scout_agent.export.elements import Figure
from scout_agent.export.highlighting import COLOURS
from scout_agent.export.layout import lay_out
from scout_agent.export.templating import in_xml, template
from scout_agent.journal.state import AgentState

# Each part's template. The document comes before the parts that list what it refers to.
PARTS = {
    "[Content_Types].xml": "types.xml",
    "_rels/.rels": "package-links.xml",
    "docProps/core.xml": "core.xml",
    "docProps/app.xml": "app.xml",
    "word/document.xml": "document.xml",
    "word/footer.xml": "footer.xml",
    "word/numbering.xml": "numbering.xml",
    "word/styles.xml": "styles.xml",
    "word/settings.xml": "settings.xml",
    "word/_rels/document.xml.rels": "document-links.xml",
}
EAST_ASIAN = {"ja", "ko", "zh"}
COMPLEX_SCRIPT = set("ar as bn fa gu he hi kn ml mr ne or pa ta te th ur yi".split())  # noqa: SIM905


class Register(list[object]):
    """What one part refers to by number and another spells out."""

    def add(self, item: object) -> int:
        self.append(item)
        return len(self)


def to_bytes(state: AgentState, citations: Citations = "brief") -> bytes:
    layout = lay_out(state, citations)
    figures = [block for block in layout.blocks if isinstance(block, Figure)]
    values = {
        **vars(layout),
        "language_slot": _language_slot(layout.language),
        "colours": COLOURS,
        "figures": figures,
        "height_of": height_of,
        **{name: Register() for name in ("lists", "links", "bookmarks", "drawings")},
    }
    file = BytesIO()
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        for part, name in PARTS.items():
            xml = template(f"word/{name}").render(values)
            archive.writestr(part, in_xml(xml))
        for number, figure in enumerate(figures, 1):
            _add_chart(archive, figure, number)
    return file.getvalue()


def _add_chart(archive: ZipFile, figure: Figure, number: int) -> None:
    """Its data is in a workbook, which Word's "Edit Data" opens."""
    links = template("word/chart-links.xml").render(number=number)
    archive.writestr(f"word/charts/chart{number}.xml", to_word(figure))
    archive.writestr(f"word/charts/_rels/chart{number}.xml.rels", links)
    archive.writestr(f"word/embeddings/data{number}.xlsx", to_workbook(figure))


def _language_slot(language: str) -> str:
    """Word keeps a language for each of three kinds of script."""
    primary = language.partition("-")[0].lower()
    if primary in EAST_ASIAN:
        return "eastAsia"
    return "bidi" if primary in COMPLEX_SCRIPT else "val"
