"""Word, Excel, PowerPoint, OpenDocument, RTF and EPUB.

anydoc parses them. It knows nothing of raised text, row numbers or where a slide ends, so these
are written into the file's own XML before it reads it.
"""

from scout_agent.sources.formats.office.formats import read

__all__ = ["read"]
