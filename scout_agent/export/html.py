"""A report as one HTML file that loads nothing, and the index page of a site of them."""

from base64 import b64encode
from collections.abc import Sequence
from functools import cache
from hashlib import sha256
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined

from scout_agent.export.layout import Data, lay_out
from scout_agent.export.privacy import report_of
from scout_agent.journal.state import AgentState


def to_bytes(state: AgentState) -> bytes:
    return to_html(lay_out(state, report_of(state))).encode()


def to_html(layout: Data, home: str = "") -> str:
    return _templates().get_template("report.html").render(layout, home=home)


def to_index(entries: Sequence[Data]) -> str:
    return _templates().get_template("index.html").render(entries=entries)


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    for name, file in {"style": "report.css", "script": "citations.js"}.items():
        text = (files(__package__) / "templates" / file).read_text(encoding="utf-8")
        # The page's policy names these two by hash, so nothing else can ever run or load.
        digest = b64encode(sha256(text.encode()).digest()).decode()
        templates.globals.update({name: text, f"{name}_hash": f"sha256-{digest}"})
    return templates
