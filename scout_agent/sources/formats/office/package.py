"""The ZIP archive of XML parts that most office files are."""

import io
import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from fnmatch import fnmatchcase
from urllib.parse import unquote

from lxml import etree

from scout_agent.errors import SourceError
from scout_agent.sources.formats.html.tree import Element

LARGEST_UNPACKED = 200_000_000  # bytes
MOST_PARTS = 10_000
MEDIA = (".mp4", ".mov", ".wmv", ".mp3", ".m4a", ".wav")


class Package:
    def __init__(self, body: bytes) -> None:
        try:
            with zipfile.ZipFile(io.BytesIO(body)) as archive:
                members = archive.infolist()
                _refuse_too_large(members)
                self.parts = {member.filename: _content(archive, member) for member in members}
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError):
            raise SourceError("a damaged document or archive") from None
        except RuntimeError:
            raise SourceError("an encrypted archive") from None
        self._trees: dict[str, Element] = {}

    def tree(self, name: str) -> Element:
        """A part's XML, empty if there is no such part. Changes to it go into `as_bytes`."""
        if name not in self.parts:
            return etree.Element("missing")
        if name not in self._trees:
            try:
                parser = etree.XMLParser(
                    resolve_entities=False, remove_comments=True, remove_pis=True
                )
                self._trees[name] = etree.fromstring(self.parts[name], parser)
            except etree.XMLSyntaxError:
                raise SourceError(f"a damaged document: {name} is not XML") from None
        return self._trees[name]

    def trees(self, *patterns: str) -> Iterator[Element]:
        for name in self.parts:
            if any(fnmatchcase(name, pattern) for pattern in patterns):
                yield self.tree(name)

    def related(self, name: str) -> dict[str, str]:
        """The parts that a part refers to, by the id that it uses for each."""
        return {id: resolve(name, target) for id, target in self.targets(name).items()}

    def targets(self, name: str) -> dict[str, str]:
        """Its links to parts and to the web, as they are written."""
        folder, _, base = name.rpartition("/")
        relations = self.tree(f"{folder}/_rels/{base}.rels")
        return {link.get("Id"): link.get("Target", "") for link in relations}

    def as_bytes(self) -> bytes:
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            for name, content in self.parts.items():
                tree = self._trees.get(name)
                archive.writestr(
                    name, content if tree is None else etree.tostring(tree, encoding="utf-8")
                )
        return packed.getvalue()


def resolve(part: str, link: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(part), unquote(link))).lstrip("/")


def attribute(element: Element | None, name: str, default: str = "") -> str:
    """By its local name, as each edition of a standard has namespaces of its own."""
    if element is not None:
        for key, value in element.attrib.items():
            if key == name or key.endswith(f"}}{name}"):
                return str(value)
    return default


def sibling_tag(element: Element, name: str) -> str:
    """The tag of this name in the element's namespace."""
    return str(etree.QName(etree.QName(element).namespace, name))


def _refuse_too_large(members: list[zipfile.ZipInfo]) -> None:
    if len(members) > MOST_PARTS:
        raise SourceError(f"an archive of more than {MOST_PARTS:,} parts")
    if sum(member.file_size for member in members) > LARGEST_UNPACKED:
        raise SourceError(f"larger than {LARGEST_UNPACKED // 10**6} MB once unpacked")


def _content(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.filename.lower().endswith(MEDIA):
        return b""
    with archive.open(member) as stream:
        return stream.read(member.file_size)  # no more than it declared
