"""A report as PDF. Its text enters a fixed Typst template as data, and is never evaluated."""

import json
import re
import unicodedata
from pathlib import Path
from tempfile import TemporaryDirectory

from scout_agent.errors import UsageError
from scout_agent.export.captions import Citations
from scout_agent.export.charts import WIDTH, to_svg, to_workbook
from scout_agent.export.elements import Figure
from scout_agent.export.highlighting import COLOURS
from scout_agent.export.layout import lay_out
from scout_agent.export.templating import asset
from scout_agent.journal.state import AgentState

# Typst's own fonts have Devanagari letters but cannot join them.
DEVANAGARI = re.compile("[\u0900-\u0963\u0966-\u097f]")
DEVANAGARI_FONTS = (
    "Noto Serif Devanagari",
    "Noto Sans Devanagari",
    "Kohinoor Devanagari",
    "Nirmala UI",
    "Lohit Devanagari",
    "Mangal",
)
# Left to itself, Typst may pick a display face for these scripts.
PREFERRED_FONTS = ("Noto Naskh Arabic", "Noto Sans Arabic", "Noto Serif Hebrew")
CJK_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "HANGUL", "IDEOGRAPHIC", "FULLWIDTH")
SHIFT = re.compile(r"translate\(([-\d.]+)[, ]+([-\d.]+)\)")
UNDRAWABLE = re.compile(r'the text `"(.+)"` could not be displayed')


def to_bytes(state: AgentState, citations: Citations = "brief") -> bytes:
    layout = lay_out(state, citations)
    figures = [block for block in layout.blocks if isinstance(block, Figure)]
    try:
        import typst
    except ImportError:
        hint = 'Install it with: pip install ".[pdf]" in Scout\'s folder.'
        raise UsageError("PDF export needs typst.", hint) from None
    fonts = typst.Fonts()
    installed = fonts.families()
    chosen = [font for font in DEVANAGARI_FONTS + PREFERRED_FONTS if font in installed]
    drawn = {
        name: value for name, value in vars(layout).items() if name not in ("marked", "report")
    }
    drawn |= {"fonts": chosen, "colours": COLOURS, "charts": list(map(_drawing, figures))}
    data = json.dumps(drawn, ensure_ascii=False, default=vars)
    if set(chosen).isdisjoint(DEVANAGARI_FONTS) and (letter := DEVANAGARI.search(data)):
        raise _no_font_for(letter[0])
    with TemporaryDirectory() as root:
        # Typst can read only what is under its root, and that is only what is put there now.
        template = Path(root, "report.typ")
        template.write_text(asset(template.name), encoding="utf-8")
        for number, figure in enumerate(figures, 1):
            Path(root, f"chart-{number}.xlsx").write_bytes(to_workbook(figure))
        while True:
            try:
                # PDF/A refuses a sign that no font has, where plain PDF would draw a box.
                return typst.compile(
                    template,
                    root=template.parent,
                    font_paths=fonts,
                    sys_inputs={"report": data},
                    pdf_standards="a-3b",
                )
            except typst.TypstError as error:
                if (mended := _spell_out(error.message, data)) == data:
                    raise
                data = mended


def _drawing(figure: Figure) -> dict[str, object]:
    """Typst misplaces Indian vowel signs within an SVG, so it gets the words to set for itself."""
    from lxml import etree

    root, words = etree.fromstring(to_svg(figure)), []
    for text in root.findall(".//{*}text"):
        shifts = SHIFT.findall(" ".join(text.xpath("ancestor::*/@transform")))
        x = float(text.get("x", 0)) + sum(float(across) for across, _ in shifts)
        y = float(text.get("y", 0)) + sum(float(down) for _, down in shifts)
        words.append((text.text or "", x, y, text.get("text-anchor", "start")))
        text.getparent().remove(text)
    etree.SubElement(root, "style").text = asset("chart.css")
    return {"shapes": etree.tostring(root, encoding="unicode"), "words": words, "width": WIDTH}


def _spell_out(complaint: str, data: str) -> str:
    """A stray symbol that no font has becomes its code; a missing script is the user's to add."""
    for text in UNDRAWABLE.findall(complaint):
        signs = re.sub(r"\\u\{(\w+)\}", lambda code: chr(int(code[1], 16)), text)
        for sign in signs:
            if sign.isalpha() and not sign.isascii():
                raise _no_font_for(sign)
            if not " " <= sign <= "~":
                written = json.dumps(sign, ensure_ascii=False)[1:-1]
                data = data.replace(written, f"[U+{ord(sign):04X}]")
    return data


def _no_font_for(letter: str) -> UsageError:
    script = unicodedata.name(letter, "").partition(" ")[0]
    font = "Noto Sans " + ("CJK" if script.startswith(CJK_SCRIPTS) else script.title())
    hint = f'Install the font "{font.strip()}", or export as HTML.'
    return UsageError(f"No font on this machine can draw {letter!r} in a PDF.", hint)
