"""Email: its headers, its body and its attachments, each read for what it is."""

import re
from collections.abc import Iterator
from contextlib import suppress
from email import message_from_bytes, policy
from email.message import EmailMessage, MIMEPart
from email.utils import parsedate_to_datetime
from urllib.parse import quote

from scout_agent.errors import SourceError
from scout_agent.sources.formats.document import Document
from scout_agent.sources.formats.file import File, decode, within_limit
from scout_agent.sources.formats.html.blocks import as_text, fragment_blocks

HEADERS = ("From", "To", "Cc", "Date", "Subject")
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
    return Document("", text, unread=tuple(part for one in messages for part in one.unread))


def _message(message: EmailMessage, file: File) -> Document:
    bodies, attachments, unread = [_headers(message)], [], []
    for part in _parts(message):
        if part.get_content_type() in ("text/plain", "text/html") and not part.get_filename():
            bodies.append(_body(part))
            continue
        name = " ".join((part.get_filename() or part.get_content_type()).split())
        try:
            attached = _attachment(part, name, file)
        except SourceError as error:
            unread.append(f"attachment {name}: {error}")
        else:
            attachments.append(f"# Attachment: {name}\n\n{_with_page_lines(attached.text)}")
            unread += [f"attachment {name}, {inner}" for inner in attached.unread]
    text = within_limit("\n\n".join(filter(None, [*bodies, *attachments])).rstrip())
    return Document(str(message["Subject"] or ""), text, _date(message), unread=tuple(unread))


def _headers(message: EmailMessage) -> str:
    return "\n".join(f"- {name}: {message[name]}" for name in HEADERS if message[name])


def _parts(part: MIMEPart) -> Iterator[MIMEPart]:
    """One of each set of alternatives, and none of the pictures and styles that a body embeds."""
    if part.get_content_maintype() != "multipart":
        yield part
    elif part.get_content_subtype() == "alternative":
        # The plain form of a message loses its tables and what was struck out.
        if (body := part.get_body(("html", "plain"))) is not None:
            yield body
        yield from (inner for inner in part.walk() if inner.is_attachment())
    else:
        is_related = part.get_content_subtype() == "related"
        for index, inner in enumerate(part.iter_parts()):
            if not is_related or index == 0 or inner.is_attachment():
                yield from _parts(inner)


def _body(part: MIMEPart) -> str:
    text = decode(_bytes(part), str(part["Content-Type"]))
    if part.get_content_subtype() == "html":
        return as_text(fragment_blocks(text))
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
