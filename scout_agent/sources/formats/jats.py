"""A paper in JATS XML, as Europe PMC and many publishers give it."""

from collections.abc import Iterator
from html import escape

from lxml import etree

from scout_agent.errors import SourceError
from scout_agent.report.evidence import Metadata
from scout_agent.sources.formats.document import Document
from scout_agent.sources.formats.file import File
from scout_agent.sources.formats.html.blocks import as_text, fragment_blocks
from scout_agent.sources.formats.html.tree import Element, flat

SAME_IN_HTML = ("p", "sup", "sub", "table", "thead", "tbody", "tfoot", "tr", "td", "th", "strike")
HTML_TAGS = {
    **{tag: tag for tag in SAME_IN_HTML},
    **dict.fromkeys(("sec", "fig", "boxed-text", "disp-formula", "disp-quote", "fn", "ack"), "div"),
    **{"list": "ul", "list-item": "li", "term": "dt", "def": "dd"},
    **{"preformat": "pre", "code": "pre", "table-wrap": "div"},
}
LEFT_OUT = ("object-id", "graphic", "inline-graphic", "alt-text", "ref-list", "sec-meta")
MATHML = "http://www.w3.org/1998/Math/MathML"


def read(file: File) -> Document:
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(file.body.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise SourceError(f"damaged XML at line {error.lineno}") from None
    article = next(root.iter("article"), root)
    about = article.find("front/article-meta")
    if about is None:
        raise SourceError("XML that is no JATS article")
    title = _line(about.find("title-group/article-title"))
    abstracts = [_abstract(abstract) for abstract in about.findall("abstract")]
    parts = article.xpath("body | floats-group | back")
    text = as_text(fragment_blocks("".join([*abstracts, *(_html(part, 1) for part in parts)])))
    metadata = Metadata(
        authors=tuple(_authors(about)),
        venue=str(article.xpath("normalize-space(front//journal-title)")),
        doi=str(about.xpath("normalize-space(article-id[@pub-id-type='doi'])")),
        caveats=("abstract only",) if article.find("body") is None else (),
    )
    return Document(title, text, _published(about), metadata=metadata)


def _abstract(abstract: Element) -> str:
    heading = "<h2>Abstract</h2>" if abstract.find("title") is None else ""
    return heading + _html(abstract, 2)


def _line(element: Element | None) -> str:
    if element is None:
        return ""
    return " ".join(as_text(fragment_blocks(_html(element, 1))).split())


def _html(element: Element, level: int) -> str:
    """`level` is that of the heading of the section that the element stands in."""
    if element.tag is etree.Entity:  # a named character, which HTML knows too
        return str(element.text)
    if _is_left_out(element):
        return ""
    if element.tag in ("sec", "ack", "app"):
        level += 1
    inner = escape(element.text or "")
    inner += "".join(_html(child, level) + escape(child.tail or "") for child in element)
    match element.tag:
        case "table":
            return f"<table>{_caption(element)}{inner}</table>"
        case "break":
            return "<br>"
        case "label":
            return f"{inner} "
    tag = _html_tag(element, level)
    return f"<{tag}{_attributes(element)}>{inner}</{tag}>"


def _is_left_out(element: Element) -> bool:
    if element.tag == "tex-math":  # the second form of one formula
        return bool(element.xpath("../*[local-name()='math']"))
    if element.tag in ("label", "caption"):  # these are written inside their table
        return bool(element.xpath("parent::table-wrap//table"))
    return element.tag in LEFT_OUT


def _html_tag(element: Element, level: int) -> str:
    name = etree.QName(element)
    tag = str(name.localname)
    if name.namespace == MATHML:
        return tag
    if tag == "title":
        return "p" if element.getparent().tag == "caption" else f"h{min(max(level, 2), 5)}"
    if tag == "xref" and flat(element).isdigit() and not element.xpath("ancestor::sup | sup"):
        return "a"  # a reference, which must not join a figure before it
    if tag == "list" and element.get("list-type") == "order":
        return "ol"
    return HTML_TAGS.get(tag, "span")


def _attributes(element: Element) -> str:
    if element.tag == "xref":
        return ' href="#reference"'
    spans = (name for name in ("colspan", "rowspan") if element.get(name))
    return "".join(f' {name}="{escape(element.get(name))}"' for name in spans)


def _caption(table: Element) -> str:
    parts = table.xpath("ancestor::table-wrap[1]/label | ancestor::table-wrap[1]/caption/*")
    texts = (escape(flat(part)) if part.tag == "label" else _html(part, 1) for part in parts)
    return f"<caption>{' '.join(texts)}</caption>"


def _authors(about: Element) -> Iterator[str]:
    for author in about.xpath(
        "contrib-group/contrib[not(@contrib-type) or @contrib-type='author']"
    ):
        given, family = (author.xpath(f"string(.//{part})") for part in ("given-names", "surname"))
        if name := " ".join(f"{given} {family}".split()) or author.xpath("normalize-space(collab)"):
            yield str(name)


def _published(about: Element) -> str:
    dates = about.xpath("pub-date[day]") or about.findall("pub-date")
    parts = []
    for name in ("year", "month", "day"):
        part = dates[0].findtext(name, "").strip() if dates else ""
        if not part.isdigit():
            break
        parts.append(part.zfill(2))
    return "-".join(parts)
