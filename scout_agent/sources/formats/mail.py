"""Email: its headers, its body and its attachments, each read for what it is."""

import re
from collections.abc import Iterator
from contextlib import suppress
from email import message_from_bytes, policy
from email.message import EmailMessage, MIMEPart
from email.utils import parsedate_to_datetime
from itertools import chain
from urllib.parse import quote

from scout_agent.errors import SourceError
from scout_agent.sources.formats.document import Document, Photograph, Picture
from scout_agent.sources.formats.file import File, decode, within_limit
from scout_agent.sources.formats.html.blocks import as_text, fragment_blocks
from scout_agent.sources.formats.images import Embedded

HEADERS = ("From", "To", "Cc", "Date", "Subject")
PLAINER_FORMS = ("text/plain", "text/enriched", "text/x-amp-html", "text/watch-html")
EMBEDDED_ASSET = re.compile("font|javascript|pgp-signature|pkcs7-signature")
MAILBOX_SEPARATOR = re.compile(rb"^From \S+ .*\d{4}\r?\n", re.MULTILINE)


def read(file: File) -> Document:
    sources = MAILBOX_SEPARATOR.split(file.body) if file.suffix == ".mbox" else [file.body]
    try:
        messages = [
            _message(
                message_from_bytes(source.removeprefix(b"\xef\xbb\xbf"), policy=policy.default),
                file,
            )
            for source in sources
            if source.strip()
        ]
    except RecursionError:
        raise SourceError("nested too deeply") from None
    if len(messages) == 1:
        return messages[0]
    text = "\n\n".join(f"# Message: {message.title}\n\n{message.text}" for message in messages)
    unread = tuple(part for one in messages for part in one.unread)
    pictures = tuple(picture for one in messages for picture in one.pictures)
    return Document("", text, unread=unread, pictures=pictures)


def _message(message: EmailMessage, file: File) -> Document:
    bodies, attachments, unread = [_headers(message)], [], []
    pictures: list[Picture] = []
    embedded = Embedded()
    sheets = [decode(_bytes(part)) for part in message.walk() if _is_sheet(part)]
    for part in _parts(message):
        name = " ".join((part.get_filename() or part.get_content_type()).split())
        if part.get_content_type() in ("text/plain", "text/html") and not part.get_filename():
            bodies.append(_body(part, sheets))
        elif part.get_content_maintype() == "image" and not part.is_attachment():
            bodies.append(embedded.add(_bytes(part)))
        elif not _is_sheet(part):
            try:
                attached = _attachment(part, name, file)
            except Photograph:
                continue
            except SourceError as error:
                unread.append(f"attachment {name}: {error}")
            else:
                attachments.append(f"# Attachment: {name}\n\n{_with_page_lines(attached.text)}")
                unread += [f"attachment {name}, {inner}" for inner in attached.unread]
                pictures += attached.pictures
    text = within_limit("\n\n".join(filter(None, [*bodies, *attachments])).rstrip())
    subject = str(message["Subject"] or "")
    document = Document(
        subject, text, _date(message), unread=tuple(unread), pictures=tuple(pictures)
    )
    return embedded.within(document)


def _headers(message: EmailMessage) -> str:
    return "\n".join(f"- {name}: {message[name]}" for name in HEADERS if message[name])


def _parts(part: MIMEPart) -> Iterator[MIMEPart]:
    """All but those that only repeat another in a plainer form, and a saved page's fonts."""
    if part.get_content_maintype() != "multipart":
        if part.is_attachment() or not EMBEDDED_ASSET.search(part.get_content_type()):
            yield part
        return
    inner = [list(_parts(child)) for child in part.iter_parts()]
    if part.get_content_subtype() == "alternative":
        # The plain form of a message loses its tables and what was struck out.
        has_html = any(leaf.get_content_type() == "text/html" for leaf in chain(*inner))
        inner = [leaves for leaves in inner if not (has_html and _is_plain_form(leaves))]
    yield from chain(*inner)


def _is_plain_form(parts: list[MIMEPart]) -> bool:
    return all(
        part.get_content_type() in PLAINER_FORMS and not part.get_filename() for part in parts
    )


def _is_sheet(part: MIMEPart) -> bool:
    return part.get_content_type() == "text/css" and not part.is_attachment()


def _body(part: MIMEPart, sheets: list[str]) -> str:
    text = decode(_bytes(part), str(part["Content-Type"]))
    if part.get_content_subtype() == "html":
        return as_text(fragment_blocks(text, sheets))
    return text.replace("\f", "\n").strip()


def _attachment(part: MIMEPart, name: str, file: File) -> Document:
    address = f"{file.url.partition('?')[0]}/{quote(name, safe='')}"
    return file.read_attachment(_bytes(part), str(part["Content-Type"] or ""), address)


def _bytes(part: MIMEPart) -> bytes:
    if part.get_content_maintype() == "message":
        return b"".join(inner.as_bytes() for inner in part.iter_parts())
    payload = part.get_payload(decode=True)
    return payload if isinstance(payload, bytes) else b""


def _with_page_lines(text: str) -> str:
    """A form feed would number the pages of the whole message."""
    if "\f" not in text:
        return text.rstrip()
    pages = enumerate(text.split("\f"), 1)
    return "\n\n".join(f"[page {number}]\n\n{page}" for number, page in pages if page.strip())


def _date(message: EmailMessage) -> str:
    with suppress(ValueError):
        return parsedate_to_datetime(str(message["Date"])).date().isoformat()
    return ""
