"""A PDF's text as its pages show it, with a form feed between pages.

`page` asks PDFium for spans of text, `lines` joins them, `running` drops what repeats on every
page, `columns` finds the reading order, and `blocks` writes headings, paragraphs and `tables`.
"""

from scout_agent.sources.formats.pdf.file import makers, opened, read

__all__ = ["makers", "opened", "read"]
