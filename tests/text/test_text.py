import pytest
from hypothesis import given
from hypothesis import strategies as st

from scout_agent.text.cleaning import clean
from scout_agent.text.sentences import sentence_spans
from scout_agent.text.terms import terms


def test_clean_removes_what_drives_a_terminal_or_hides_words():
    assert clean(" a\x1b[2J\x9b\x07\r\u202eb\ud800\U000e0041\n\t") == " a[2Jb\n\t"


def test_clean_keeps_the_joiners_that_scripts_need():
    assert clean("क्\u200dष می\u200cرود") == "क्\u200dष می\u200cرود"


@given(st.text(), st.text())
def test_cleaning_fragments_equals_cleaning_the_whole(first, second):
    assert clean(first) + clean(second) == clean(first + second)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("The reactors are running", "reactor runs"),
        ("Café", "cafe\u0301"),
        ("८,८८०", "8880"),
        ("परियोजनाओं की", "परियोजना"),
        ("wal_level", "WAL level"),
        ("ﬁle", "file"),
    ],
)
def test_forms_of_a_word_give_the_same_terms(one, other):
    assert terms(one) == terms(other) != []


def test_a_chinese_word_is_found_inside_unspaced_text():
    assert set(terms("潮汐")) < set(terms("江厦潮汐电站位于浙江"))


def test_hindi_words_stay_whole():
    assert len(terms("क्षत्रिय नीति।")) == 2


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Ames of the U.S. Navy paid Rs. 3.50, e.g. in Jan. 2020.", "It rose!", "Why?"],
        ["Call `a. B` now.", "pg_dump is next."],
        ['He said "Stop."', "They did.[12]", "See Fig. 3 too."],
        ["यह पहला है।", "यह दूसरा है।"],
        ["1. Open the valve.", "It drains in 2 s.", "Then wait."],
        ["A line that an editor broke at some column, long before\nMonday came.", "Next."],
    ],
)
def test_sentences(sentences):
    text = " ".join(sentences)
    assert [text[a:b] for a, b in sentence_spans(text)] == sentences


def test_cjk_stops_rows_and_items_end_a_sentence():
    text = "第一句。第二句！\n\n- one\n- two\n| a | b |\n| c | d |"
    assert len(sentence_spans(text)) == 6


@given(st.text(st.sampled_from('aB1 .\n`?。|-"')))
def test_sentences_lose_nothing(text):
    kept = "".join(text[a:b] for a, b in sentence_spans(text))
    assert "".join(kept.split()) == "".join(text.split())


@pytest.mark.parametrize(
    "forms",
    [
        "அரசு அரசின் அரசுக்கு அரசால்",
        "மதுரை மதுரையில் மதுரைக்கு மதுரையிலிருந்து",
        "கடன் கடனை கடனுக்கு கடன்கள் கடனோடு",
        "திட்டம் திட்டத்தின் திட்டங்கள் திட்டத்திற்கு",
        "விவசாயி விவசாயிகளுக்கு விவசாயிகளின்",
        "வீடு வீட்டில் வீடுகள்",
        "ಬೆಂಗಳೂರು ಬೆಂಗಳೂರಿನಲ್ಲಿ ಬೆಂಗಳೂರಿಗೆ",
        "రైతు రైతులు రైతులకు",
        "കേരളം കേരളത്തിൽ കേരളത്തിന്റെ",
        "কৃষক কৃষকের কৃষকদের",
    ],
)
def test_a_word_is_one_term_whatever_its_case_ending(forms):
    assert len(set(terms(forms))) == 1


def test_words_that_differ_before_their_endings_stay_apart():
    words = "அரசு அரிசி மதுரை மழை கடன் கடல் திட்டம் வீடு பள்ளி பணம் ಮನೆ ಮಳೆ రైతు రైలు"
    assert len(set(terms(words))) == len(words.split())
