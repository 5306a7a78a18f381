import re
import tomllib
from dataclasses import asdict
from importlib.resources import files

import pytest

from scout_agent.export.direction import direction_of
from scout_agent.export.markdown import to_markdown
from scout_agent.report.labels import Labels, labels_for, tag_for
from tests.export.reports import tidal

TRANSLATIONS = tomllib.loads((files("scout_agent.report") / "labels.toml").read_text("utf-8"))
NAMES = TRANSLATIONS.pop("names")


@pytest.mark.parametrize("tag", TRANSLATIONS)
def test_a_translation_has_every_label_with_the_same_blanks(tag):
    def blanks(labels):
        return {name: re.findall(r"\{.*?\}", text) for name, text in labels.items()}

    assert blanks(TRANSLATIONS[tag]) == blanks(asdict(Labels()))
    assert all(labels_for(name) == labels_for(tag) != Labels() for name in NAMES[tag])


@pytest.mark.parametrize(
    ("language", "text", "tag"),
    [
        ("pt_BR", "", "pt-BR"),
        ("Brazilian Portuguese", "", "pt"),
        (" Hindi", "", "hi"),
        ("Chinese (Traditional)", "", "zh-Hant"),
        ("Swahili", "தமிழ்", ""),
        ("", "MeyGen கடல் அலை மின்சாரம்", "ta"),
        ("", "यह सबसे बड़ी योजना है।", "hi"),
        ("", "ही सर्वात मोठी योजना आहे.", "mr"),
        ("", "यो सबैभन्दा ठूलो योजना हो।", ""),
        ("", "أكبر محطة في أوروبا", "ar"),
        ("", "بزرگ‌ترین نیروگاه اروپا", ""),
        ("", "潮力発電所の建設費用", "ja"),
        ("", "La plus grande centrale marémotrice", ""),
        ("", "The plant is called محطة in Arabic.", ""),
    ],
)
def test_a_language_is_told_by_its_tag_its_name_or_an_unambiguous_script(language, text, tag):
    assert tag_for(language, text) == tag


@pytest.mark.parametrize("language", ["", "en-GB", "sw", "zh-TW", "names", "Klingon"])
def test_with_no_translation_labels_are_english(language):
    assert labels_for(language) == Labels()


def test_a_report_takes_its_languages_labels():
    markdown = to_markdown(tidal(language="de-CH").report)
    assert "## Quellen" in markdown and "*Nach [1] geschrieben, nicht ausgeführt*" in markdown
    assert "(zurückgezogen)" in markdown and "gelesen am 2026-03-01" in markdown


def test_direction_follows_most_words_or_else_the_report():
    assert direction_of("Digest of quotes: ما هي أكبر محطة") == "rtl"
    assert direction_of("The plant is called محطة") == "ltr"
    assert direction_of("PostgreSQL Global Development Group توصي", around="rtl") == "rtl"
    assert direction_of("2018", around="rtl") == "rtl"
