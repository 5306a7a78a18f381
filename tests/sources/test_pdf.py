import random
import re

import pytest
import typst

from scout_agent.errors import SourceError
from scout_agent.sources.formats.pdf import file, read
from scout_agent.text.outline import from_a_picture
from tests.sources.pdfs import LOCK, SCAN, at, drawn, pdf

DIGIT_WIDTH = 0.556  # of Helvetica, in font sizes
LEFT = [
    "The east lock was dug by hand and",
    "still lifts 14 barges on a busy day",
    "when the river is high enough.",
]
RIGHT = [
    "The west lock was shut in a storm",
    "and has let no boat pass since the",
    "gates were taken away for scrap.",
]


def text_of(*pages, **options):
    return read(drawn(*pages, **options)).text.removesuffix("\f")


def typeset(markup):
    return read(typst.compile(markup.encode(), ignore_system_fonts=True))


def lines(x, y, texts, **style):
    return "".join(at(x, y - 14 * n, text, **style) for n, text in enumerate(texts))


def grid(y, rows, xs=(50, 200, 280, 360, 440)):
    return "".join(
        at(x, y - 16 * n, cell)
        for n, row in enumerate(rows)
        for x, cell in zip(xs, row, strict=False)
        if cell
    )


@pytest.mark.parametrize(
    ("operators", "shown"),
    [
        (
            "(Fees of $75) Tj /F 7 Tf 4 Ts (2) Tj /F 12 Tf 0 Ts ( million) Tj",
            "Fees of $75² million",
        ),
        ("(About 10) Tj 4 Ts (-3) Tj 0 Ts ( metres) Tj", "About 10⁻³ metres"),
        ("(Total 48) Tj /F 7 Tf 4 Ts (b) Tj /F 12 Tf 0 Ts (, net) Tj", "Total 48^b, net"),
        ("(On the 21) Tj /F 7 Tf 4 Ts (st) Tj", "On the 21st"),
        ("/F 7 Tf 4 Ts (3) Tj /F 12 Tf 0 Ts (12 were lost) Tj", "³12 were lost"),
        (
            "(CO) Tj /F 7 Tf -2 Ts (2) Tj /F 12 Tf 0 Ts ( and 101) Tj /F 7 Tf -2 Ts (2) Tj",
            "CO2 and 101₂",
        ),
        ("(Only $19) Tj /F 7 Tf (99) Tj", "Only $19; 99"),
    ],
)
def test_marks_are_kept_apart_from_figures(operators, shown):
    assert text_of(f"BT /F 12 Tf 50 700 Td {operators} ET") == shown


def test_a_fonts_own_raised_digits():
    assert typeset("It cost 340#super[12] crowns.").text == "It cost 340¹² crowns.\f"


def test_a_table_has_its_caption_header_and_blank_cells():
    caption = at(50, 740, "Tolls by lock", font="B") + at(50, 724, "(in thousands)")
    rows = [("Lock", "2021", "2022", "2023"), ("East", "", "(31)", "12"), ("West", "7", "", "")]
    assert text_of(caption + grid(700, rows)) == (
        "## Tolls by lock\n(in thousands)\n"
        "| Lock | 2021 | 2022 | 2023 |\n| East |  | (31) | 12 |\n| West | 7 |  |  |"
    )


def test_a_heading_over_several_columns_is_in_each():
    groups = at(215, 716, "First half") + at(370, 716, "Second half")
    underlines = "200 712 108 0.5 re f 355 712 108 0.5 re f "
    rows = [("", "2021", "2022", "2021", "2022"), ("Tolls", "1", "2", "3", "4")]
    assert text_of(groups + underlines + grid(700, rows)).splitlines() == [
        "|  | First half 2021 | First half 2022 | Second half 2021 | Second half 2022 |",
        "| Tolls | 1 | 2 | 3 | 4 |",
    ]


def test_currency_signs_leaders_and_wrapped_labels():
    rows = [
        ("Item", "", "2023"),
        ("Dredging . . . . . . . . . .", "$", "410"),
        ("Repairs to the",),
        ("north quay", "", "95"),
    ]
    assert text_of(grid(700, rows)).splitlines() == [
        "| Item | 2023 |",
        "| Dredging | $410 |",
        "| Repairs to the north quay | 95 |",
    ]


def test_a_cell_between_two_rows_is_in_both():
    rows = [("Lock", "Tide", "Boats"), ("", "Ebb", "4"), ("", "Flood", "9")]
    assert text_of(grid(700, rows) + at(50, 676, "East")).splitlines()[1:] == [
        "| East | Ebb | 4 |",
        "| East | Flood | 9 |",
    ]


def test_a_table_keeps_its_header_on_the_next_page():
    first = at(50, 716, "Tolls") + grid(700, [("Lock", "2021"), ("East", "5")])
    second = grid(700, [("West", "6"), ("North", "7")])
    assert (
        text_of(first, second).split("\f")[1]
        == "Tolls\n| Lock | 2021 |\n| West | 6 |\n| North | 7 |"
    )
    assert text_of(second).startswith("| (no header row) |  |\n| West | 6 |")


def test_a_new_header_starts_a_new_table():
    first = grid(700, [("Tolls", "2020", "2021"), ("East", "5", "6")])
    second = grid(655, [("Fines", "2022", "2023"), ("East", "7", "8")])
    assert text_of(first + second).split("\n\n")[1] == "| Fines | 2022 | 2023 |\n| East | 7 | 8 |"


def test_a_table_of_words_is_not_taken_for_columns():
    table = typeset(
        "#table(columns: (3cm, 6cm), [Term], [Meaning], [Draught],"
        "[How deep a hull lies in the water when it is fully laden], [Beam], [Its greatest width])"
    )
    assert table.text.splitlines() == [
        "| Term | Meaning |",
        "| Draught | How deep a hull lies in the water when it is fully laden |",
        "| Beam | Its greatest width |",
    ]


def test_a_list_is_not_taken_for_a_table():
    assert text_of(grid(700, [("1.", "Open it"), ("2.", "Shut it")], xs=(50, 80))) == (
        "1. Open it\n2. Shut it"
    )


@pytest.mark.parametrize(
    ("broken", "mended"),
    [
        ("naviga-\ntion", "navigation"),
        ("decision-\nmaking", "decision-making"),
        ("some-\nthing", "something"),
        ("SARS-\n2 and 20-\n30", "SARS-2 and 20-30"),
        ("Anglo-\nSaxon", "Anglo-Saxon"),
        ("pre-\nand post-war", "pre- and post-war"),
        ("Wasser-\nstand", "Wasserstand"),
        ("We co-operate, and they co-\noperate", "We co-operate, and they co-operate"),
    ],
)
def test_only_a_broken_word_is_joined(broken, mended):
    assert read(pdf(broken)).text == f"{mended}\f"


@pytest.mark.parametrize("by_row", [True, False])
def test_columns_are_read_in_order(by_row):
    cells = [
        (x, 700 - 14 * n, text)
        for x, side in ((50, LEFT), (320, RIGHT))
        for n, text in enumerate(side)
    ]
    if by_row:
        cells.sort(key=lambda cell: -cell[1])
    title = at(200, 750, "Two locks on the lower river", size=20)
    text = text_of(title + "".join(at(*cell) for cell in cells))
    assert text.split("\n\n") == [
        "# Two locks on the lower river",
        "\n".join(LEFT),
        "\n".join(RIGHT),
    ]


@pytest.mark.parametrize("count", [1, 2, 3])
def test_justified_columns_keep_every_word_in_order(count):
    words = " ".join((LEFT + RIGHT) * 20)
    layout = f'#set page(columns: {count}, height: 12cm, numbering: "1")\n#set par(justify: true)\n'
    assert typeset(layout + "#set text(hyphenate: false)\n" + words).text.split() == words.split()


def test_a_page_on_its_side():
    rows = [("Lock", "2021"), ("East", "12")]
    assert text_of("0 1 -1 0 800 0 cm " + grid(500, rows), page="/Rotate 90") == (
        "| Lock | 2021 |\n| East | 12 |"
    )


def test_struck_text_is_marked_and_underlined_text_is_not():
    struck = typeset("The #underline[toll] is #strike[£120 a year]£95 now.")
    assert struck.text == "The toll is [struck out: £120 a year] £95 now.\f"
    annotation = "<</Subtype/StrikeOut/Rect[49 697 71 710]>>"
    marked = text_of(at(50, 700, "120 or 95"), page="/Annots[3 0 R]", more=[annotation])
    assert marked == "[struck out: 120] or 95"
    assert text_of(at(200, 700, "Peak") + "50 703 500 0.5 re f") == "Peak"


def test_struck_text_is_marked_as_in_any_other_format():
    struck = typeset(r"#strike[Boats pay 9\] a day. Ships pay 12.] All is free.")
    assert (
        struck.text
        == "[struck out: Boats pay 9) a day.] [struck out: Ships pay 12.] All is free.\f"
    )


@pytest.mark.parametrize(
    "hidden",
    [
        at(700, 600, "999"),
        "1 g " + at(50, 600, "999"),
        "3 Tr " + at(50, 600, "999"),
        "0 0 10 10 re W n " + at(50, 600, "999"),
        at(50, 600, "999") + "1 g 45 595 40 20 re f",
    ],
    ids=["off the page", "white", "unpainted", "clipped", "painted over"],
)
def test_what_no_reader_can_see_is_left_out(hidden):
    assert text_of(at(50, 700, "Shown") + hidden) == "Shown"


def test_light_text_on_a_shape_and_a_scans_words_are_read():
    assert text_of("45 695 80 20 re f 1 g " + at(50, 700, "Header")) == "Header"
    assert text_of(SCAN + "3 Tr " + lines(50, 700, LEFT + RIGHT)) == from_a_picture(
        "\n".join(LEFT + RIGHT)
    )


def test_glyph_numbers_are_not_taken_for_letters():
    font = (
        "<</Type/Font/Subtype/Type0/BaseFont/Sub/Encoding/Identity-H/DescendantFonts[<</Type/Font"
        "/Subtype/CIDFontType2/BaseFont/Sub/DW 500/CIDSystemInfo<</Registry(Adobe)"
        "/Ordering(Identity)/Supplement 0>>>>]>>"
    )
    glyphs = "".join(f"{ord(letter) - 29:04x}" for letter in " ".join(LEFT))
    document = read(drawn(f"BT /X 10 Tf 50 700 Td <{glyphs}> Tj ET", font=font))
    assert document.text == f"{document.pictures[0].placeholder}\f"


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (pdf(""), "no text"),
        (drawn("99999999 0 0 99999999 0 0 cm " * 5 + at(50, 700, "Far")), "damaged content"),
        (pdf("Secret.", trailer=LOCK), "encrypted"),
        (b"%PDF-1.4 and nothing", "damaged"),
        (pdf("a", "b", "c"), "more than 2 pages"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(body, cause, monkeypatch):
    monkeypatch.setattr(file, "MOST_PAGES", 2)
    with pytest.raises(SourceError, match=cause):
        read(body)


@pytest.mark.parametrize(
    ("direction", "sentence"),
    [
        ("rtl", "המחיר הוא 1,250 שקל (בערך) עבור Tide Pro בשנת 2024."),
        ("ltr", "The sign says ברוכים הבאים at the gate."),
    ],
)
def test_right_to_left_text_is_in_reading_order(direction, sentence):
    assert typeset(f"#set text(dir: {direction})\n{sentence}").text == f"{sentence}\f"


def test_a_filled_form():
    fields = [
        "<</Subtype/Widget/FT/Tx/T(a)/V(4,200)/Rect[100 695 200 712]>>",
        "<</Subtype/Widget/FT/Btn/T(b)/V/Yes/AS/Yes/AP<</N<</Yes 2 0 R>>>>/Rect[100 615 112 632]>>",
        "<</Subtype/Widget/FT/Ch/Ff 131072/T(c)/Opt[[(7)(Tug)]]/V(7)/Rect[100 535 200 552]>>",
        "<</Subtype/Widget/FT/Tx/T(d)/V(unseen)/F 2/Rect[100 400 200 417]>>",
        "<</Subtype/Widget/FT/Tx/T(e)/V(password)/Ff 8192/Rect[100 300 200 317]>>",
    ]
    listed = "[3 0 R 4 0 R 5 0 R 6 0 R 7 0 R]"
    labels = at(50, 700, "Tonnes:") + at(50, 620, "Insured:") + at(50, 540, "Vessel:")
    form = {"page": f"/Annots{listed}", "catalog": f"/AcroForm<</Fields{listed}>>", "more": fields}
    assert text_of(labels, **form) == "Tonnes: 4,200\n\nInsured: ☒\n\nVessel: Tug"


def test_running_lines_go_and_repeated_content_stays():
    pages = [
        at(50, 770, "Harbour Board")
        + at(50, 730, f"Invoice {1041 + n}")
        + grid(700, [("Item", "Price"), ("Mooring", "30")])
        + at(50, 500, "Payment is due at once.")
        + at(280, 30, f"Page {n + 1} of 4")
        for n in range(4)
    ]
    assert text_of(*pages).split("\f")[2] == (
        "Invoice 1043\n| Item | Price |\n| Mooring | 30 |\n\nPayment is due at once."
    )


@pytest.mark.parametrize(
    ("stated", "title"),
    [
        ("Locks of the Lower River", "Locks of the Lower River"),
        *(
            (junk, "Locks of the lower river")
            for junk in (
                "",
                "Last year's survey",
                "20417.dvi",
                "(anonymous)",
                "Microsoft Word - v2",
                "Untitled 1",
                "0001-22-0048",
            )
        ),
    ],
)
def test_a_junk_title_gives_way_to_the_first_pages(stated, title):
    page = at(50, 760, "Locks of the", 20) + at(50, 736, "lower river", 20) + lines(50, 700, LEFT)
    assert read(drawn(page, trailer="/Info 3 0 R", more=[f"<</Title({stated})>>"])).title == title


@pytest.mark.parametrize(
    ("line", "published"),
    [
        ("4 March 2019", "2019-03-04"),
        ("Published: March 4, 2019", "2019-03-04"),
        ("A survey", "2023-05-06"),
        ("9 June 2023", "2023-05-06"),
        ("Report for 2015", ""),
    ],
)
def test_the_date_is_the_documents_own(line, published):
    made = "<</CreationDate(D:20230506120000Z)>>"
    assert read(drawn(at(50, 700, line), trailer="/Info 3 0 R", more=[made])).published == published


def figures_and_marks(chance, y):
    """A row of numbers, some with a mark, at any spacing; and the numbers that it shows."""
    content, shown, x = "", [], 50
    size = chance.choice([8, 10, 12])
    for _ in range(chance.randint(1, 5)):
        number = str(chance.randint(1, 99_999))
        content += at(x, y, number, size)
        shown.append(number)
        x += len(number) * size * DIGIT_WIDTH
        if chance.random() < 0.4:
            small = size * chance.uniform(0.55, 0.8)
            content += at(
                x, y + size * chance.choice([0.3, 0.45, -0.2]), str(chance.randint(1, 9)), small
            )
            x += small * DIGIT_WIDTH
        x += size * chance.uniform(0.6, 4)
    return content, shown


@pytest.mark.parametrize("seed", range(40))
def test_the_figures_are_exactly_those_that_the_page_shows(seed):
    chance = random.Random(seed)
    rows = [figures_and_marks(chance, 700 - 20 * n) for n in range(chance.randint(1, 12))]
    pieces = [piece for content, _ in rows for piece in re.findall("BT .*? ET ", content)]
    if seed % 2:
        chance.shuffle(pieces)
    text = text_of("".join(pieces))
    found = re.findall(r"[0-9]+(?:[ ,.][0-9]+)*", text)
    assert set(found) == {number for _, shown in rows for number in shown}, text


@pytest.mark.parametrize("colour", ["1 1 1", ".1 .2 .6", ".9 .9 .9", "0 0 0"])
def test_words_in_the_colour_of_their_background_are_left_out(colour):
    page = f"{colour} rg 40 600 500 150 re f BT /F 12 Tf 50 700 Td"
    page += f" 1 0 0 rg (The fee is ) Tj {colour} rg (not 99 but ) Tj 1 0 0 rg (120 euros.) Tj ET"
    assert text_of(page).split() == ["The", "fee", "is", "120", "euros."]


def test_a_filing_is_named_by_its_company_form_and_period():
    cover = lines(50, 760, ["UNITED STATES", "SECURITIES AND EXCHANGE COMMISSION"], size=14)
    rest = [
        "FORM 10-K",
        "For the fiscal year ended May 31, 2023",
        "Acme, Inc.",
        "(Exact name of it)",
    ]
    more = ["<</Title(Acme 2023 Proxy)>>"]
    document = read(drawn(cover + lines(50, 700, rest), trailer="/Info 3 0 R", more=more))
    assert document.title == "Acme, Inc., Form 10-K, May 31, 2023"


def test_arabic_ligatures_keep_their_order():
    sentence = "ولا تشمل الأرقام رسوم الإرشاد"
    assert (
        read(typst.compile(f'#set text(lang: "ar")\n{sentence}'.encode())).text == f"{sentence}\f"
    )
