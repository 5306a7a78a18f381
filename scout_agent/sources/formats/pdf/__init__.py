"""A PDF's text as its pages show it, with a form feed between pages."""

from scout_agent.sources.formats.pdf.file import read

__all__ = ["read"]
