"""Tesseract's languages, and the scripts that they are written in."""

import shutil
import subprocess
import sys
import unicodedata
from collections import Counter

# By the names that Tesseract gives to scripts. The first language is the one to suggest.
LANGUAGES = {
    "Latin": "eng deu fra spa por ita nld pol tur vie ind swe ces ron",
    "Devanagari": "hin nep mar san",
    "Bengali": "ben asm",
    "Gurmukhi": "pan",
    "Gujarati": "guj",
    "Oriya": "ori",
    "Tamil": "tam",
    "Telugu": "tel",
    "Kannada": "kan",
    "Malayalam": "mal",
    "Sinhala": "sin",
    "Arabic": "ara urd fas",
    "Hebrew": "heb",
    "Cyrillic": "rus ukr bul srp",
    "Greek": "ell",
    "Thai": "tha",
    "Han": "chi_sim chi_tra",
    "Japanese": "jpn",
    "Korean": "kor",
}
MOST_AT_ONCE = 3  # each adds to the time of every page


def installed_languages() -> tuple[str, ...]:
    if not shutil.which("tesseract"):
        return ()
    listed = subprocess.run(["tesseract", "--list-langs"], capture_output=True, text=True)
    return tuple(listed.stdout.splitlines()[1:])


def languages_for(script: str, installed: tuple[str, ...]) -> list[str]:
    return [name for name in LANGUAGES.get(script, "").split() if name in installed][:MOST_AT_ONCE]


def script_of(text: str) -> str:
    """Its commonest besides Latin, which a broken font shows whatever it draws."""
    scripts = Counter(unicodedata.name(sign, "?").split()[0].title() for sign in text)
    return next(
        (name for name, _ in scripts.most_common() if name in LANGUAGES.keys() - {"Latin"}), ""
    )


def install_command(script: str = "") -> str:
    if sys.platform == "darwin":
        return "brew install tesseract tesseract-lang"
    if sys.platform == "win32":
        return "winget install UB-Mannheim.TesseractOCR"
    language = LANGUAGES.get(script, "").replace("_", "-").split()[:1]
    return "-".join(["sudo apt install tesseract-ocr", *language])
