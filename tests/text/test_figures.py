import pytest
from hypothesis import given
from hypothesis import strategies as st

from scout_agent.text.figures import Figures, check_figures, missing_figures

SPELLINGS = [
    "The fleet has 8,880 MW.",
    "The fleet has 8 880 MW.",
    "The fleet has 8\u202f880 megawatts.",
    "Die Leistung ist 8.880 MW.",
    "8.880 MW",
    "क्षमता ८,८८० मेगावाट है।",
    "装机容量为8880兆瓦。",
    "The fleet has 8.88 GW.",
]


@pytest.mark.parametrize("quote", SPELLINGS)
def test_each_spelling_matches_its_own_value_only(quote):
    assert [claim for claim in SPELLINGS if missing_figures(claim, [quote])] == []
    assert missing_figures("It has 8,800 MW.", [quote]) == ["8,800 MW"]


@pytest.mark.parametrize(
    ("claim", "quote"),
    [
        ("It costs ₹20,000 crore.", "लागत 20,000 करोड़ रुपये है।"),
        ("It costs Rs 200 billion.", "The outlay is ₹20,000 crore."),
        ("It has 100,000 users.", "It has 1,00,000 users."),
        ("It has 1 lakh users.", "It has a hundred thousand users."),
        ("It has 3.5 million users.", "有350万用户"),
        ("It has 3.5 million users.", "有三百五十万用户"),
        ("It has 35,000 users.", "有3万5千用户"),
        ("It raised $5m.", "It raised 5 million dollars."),
        ("It raised $1.2 billion.", "It raised US$1.2bn."),
        ("It has 5 million users.", "It has 5m users."),
        ("It cost £172.", "The price was 172 pounds."),
        ("It has 25 turbines.", "Twenty-five turbines stand there."),
        ("It has 125 turbines.", "It has one hundred and twenty-five turbines."),
        ("Four arrays run.", "There are 4 arrays."),
        ("It has 2 modes.", "There are two journal modes."),
        ("It has three modes.", "The modes are fast, safe and off."),
        ("One reason is cost.", "Cost is a reason, and there are 5 reasons in all."),
        ("It is one of the largest sites.", "It is among the 10 largest sites."),
        ("The first array runs.", "There are 4 arrays."),
        ("It rose 12.5%.", "Der Wert ist um 12,5 Prozent gestiegen."),
        ("It rose 50 percent.", "It rose by half."),
        ("It rose 30%.", "增长百分之三十"),
        ("It fell 5%.", "Change: -5%"),
        ("It is about 9,000 MW.", "It is 8,880 MW."),
        ("It is more than 8,000 MW.", "It is 8,880 MW."),
        ("It is roughly 10 km.", "It is 6.2 miles."),
        ("It costs $5 million at least.", "It costs $5 to 6 million."),
        ("It gives 5–6 MW.", "It gives between 5 MW and 6 MW."),
        ("It gives 6 MW.", "| Site | Power (MW) |\n| North | 6 |"),
        ("Sales were $41 million.", "| Year | Sales ($ million) |\n| 2020 | 41 |"),
        ("It opened on 3 March 2024.", "Opened: 2024-03-03"),
        ("It opened on March 3, 2024.", "2024年3月3日开放"),
        ("It opened in March 2024.", "Sie wurde am 3. März 2024 eröffnet."),
        ("It opened on 5 March 2024.", "Otwarto 5 marca 2024."),
        ("It opened on 3 May.", "The fair ran 3-5 May."),
        ("It opened in 2024.", "It opened on 03/04/2024."),
        ("It ended in 2020.", "It ran in the 2019–20 season."),
        ("It grew in the 1990s.", "It grew from 1992."),
        ("It came in Python 3.11.", "New in version 3.11.2."),
        ("It came in SQLite 3.35.0.", "Added in version 3.35.0 (2021-03-12)."),
        ("It costs $3.50.", "The fare is $3.5."),
        ("It emits no CO2.", "It emits no carbon dioxide."),
        ("The limit is 1 GB.", "The limit is 1024 MB."),
        ("It waits 5 minutes.", "The default is five minutes (5min)."),
        ("It waits 200 ms.", "The default is 200ms."),
        ("The default is 128 MB.", "The default is typically 128 megabytes (128MB)."),
        ("It takes 8 bytes.", "It is an eight-byte integer."),
        ("The limit is 1 billion bytes.", "The limit defaults to 1,000,000,000."),
        ("The limit is 2,000 columns.", "SQLITE_MAX_COLUMN defaults to 2000."),
        ("The range is -32768 to 32767.", "| smallint | -32768 to +32767 |"),
        ("The limit is 2^31-1.", "The limit is 2³¹-1."),
        ("It may take 5 steps.", "There are 5 steps."),
        ("这是一个十分重要的项目。", "该项目很重要。"),
    ],
)
def test_a_sound_claim_passes(claim, quote):
    assert missing_figures(claim, [quote]) == []


@pytest.mark.parametrize(
    ("claim", "quote", "missing"),
    [
        ("It gives 6 GW.", "It gives 6 MW.", "6 GW"),
        ("It gives 6 MWh.", "It gives 6 MW.", "6 MWh"),
        ("It gives 6 GW.", "| Site | Power (MW) |\n| North | 6 |", "6 GW"),
        ("It cost $5 billion.", "It cost $5 million.", "$5 billion"),
        ("It cost €5 million.", "It cost $5 million.", "€5 million"),
        ("It costs ₹20,000.", "It costs ₹20,000 crore.", "₹20,000"),
        ("It rose 6%.", "It rose at 6 sites.", "6%"),
        ("It rose 6%.", "It rose 6 percentage points.", "6%"),
        ("It is 8.88 MW.", "It is 8,880 MW.", "8.88 MW"),
        ("It is 880 MW.", "It is 8 880 MW.", "880 MW"),
        ("It is 9,000 MW.", "It is 8,880 MW.", "9,000 MW"),
        ("It is about 8,000 MW.", "It is 8,880 MW.", "8,000 MW"),
        ("It is over 9,000 MW.", "It is 8,880 MW.", "9,000 MW"),
        ("It was built around 2000.", "It was built in 1950.", "2000"),
        ("It is -5 °C.", "It is 5 °C.", "-5 °C"),
        ("Five arrays run.", "Four arrays run.", "Five"),
        ("Five arrays run.", "Four tidal arrays run.", "Five"),
        ("It has forty staff.", "It has 14 staff.", "forty"),
        ("It has 1 reactor.", "No one knows how the 3 reactors run.", "1"),
        ("It opened on 4 March 2024.", "It opened on 3 March 2024 with 4 boats.", "4 March 2024"),
        ("It opened in May 2024.", "It opened in March 2024.", "May 2024"),
        ("It opened in May 2024.", "It opened in May 2023 and shut in 2024.", "May 2024"),
        ("It opened in June.", "It opened in July.", "June"),
        ("It came in Python 3.1.", "It came in Python 3.10.", "3.1"),
        ("It came in 3.35.1.", "It came in 3.35.0.", "3.35.1"),
        ("It flies the A350.", "It flies the A320.", "350"),
        ("It has 12 berths.", "It has berths.[12]", "12"),
        ("It has 106 cells.", "It has 10⁶ cells.", "106"),
        ("It has 10⁵ cells.", "It has 10⁶ cells.", "⁵"),
        ("क्षमता ८,८०० मेगावाट है।", "It is 8,880 MW.", "८,८०० मेगावाट"),
    ],
)
def test_a_wrong_figure_is_named_as_written(claim, quote, missing):
    assert missing_figures(claim, [quote]) == [missing]


FILING = (
    "(Acme 10-K · acme.example · 2023-08-01 · Cash flows (in millions)\n| | 2023 | 2022 | 2021 |)\n"
)


@pytest.mark.parametrize(
    ("claim", "quote"),
    [
        ("Cash was $41 million on June 30, 2022.", "On June 30, 2023 and 2022 it was $41 million."),
        ("Capital spending was $1,577 million.", FILING + "| Equipment | $ (1,577) | (1,373) |"),
        ("Cash flow was -$1.58 billion.", FILING + "| Cash flow | $ (1,577) | (1,373) |"),
        ("The change was -1,373 million.", FILING + "| Change | (1,577) | (1,373) |"),
        ("The loss was $8 million.", "Net income was $(8) million."),
        ("Sales were $7.4 million.", "| in $000s | 2024 |\n| Sales | 7,400 |"),
        ("The margin was 12.4%.", "Margin: 31 of 250.\nCalculated: 31 / 250 * 100 = 12.4%"),
        ("Pass -1 to wait for ever.", "Call `wait(fd,-1)` to wait for ever."),
        ("Sales rose in 2025.", "Sales rose in FY25."),
        ("Sales rose in Q1.", "Sales rose in the first quarter, unlike Q4."),
        ("It opened on 17 June 2021.", "Opened 17-Jun-21."),
        ("It opened on 17 June 2021.", "Opened 17/06/21."),
        ("Some 40% of homes have one.", "Two in five homes have one."),
        ("About 67% agree.", "Two-thirds agree."),
        ("It has 250,000 users.", "It has a quarter of a million users."),
        ("It takes 150 minutes.", "It takes two and a half hours."),
        ("It takes 30 minutes.", "It takes half an hour."),
        ("It lasts 7 days.", "It lasts a week."),
        ("It holds 300 million cells.", "It holds 3 × 10⁸ cells."),
        ("The limit is 65,535.", "The limit is 2^16-1."),
        ("It costs $0.75.", "It costs 75 cents."),
        ("Sales were $9.3 billion.", "Sales were $9,312 million."),
        ("Growth was -3%.", "Output fell by 3%."),
        ("It costs $29.", "Price: [struck out: $49] $29"),
    ],
)
def test_another_form_of_a_figure_raises_no_doubt(claim, quote):
    assert check_figures(claim, [quote]) == Figures([], [])


@pytest.mark.parametrize(
    ("claim", "quote", "figure"),
    [
        ("The 2020 10-K gives 41 sites.", FILING + "There are 41 sites.", "2020"),
        ("The 10-K gives 41 sites.", "There are 41 sites.", "10"),
        ("In PostgreSQL 15 the default is 100.", "The default is 100.", "15"),
        ("The 3-year average is 41.", "| 2021 | 2022 | 2023 |\nCalculated: 41", "3-year"),
        ("Use `round(x, -17)`.", "The second argument may be negative.", "-17"),
        ("It opened in 2023.", "(News · 2024-02-01)\nIt opened last year.", "2023"),
        ("It opened on 6 May 2024.", "(News · 2024-05-08)\nIt opened on Monday.", "6 May 2024"),
        ("It opened on 2 May 2024.", "Opened: 02/05/2024", "2 May 2024"),
        ("It costs $49.", "Price: [struck out: $49] $29", "$49"),
        ("It costs $0.", "It is free.", "$0"),
        ("It has 40 berths.", "Przystań ma czterdzieści miejsc.", "40"),
        ("It runs at 68 °F.", "It runs at 20 °C.", "68 °F"),
        ("It shuts at 18:30.", "It shuts at 18:45.", "30"),
        ("Over 200 came.", "In all 340 came.", "200"),
        ("It is 9,000 MW.", "It is 8,880 MW.", "9,000 MW"),
        ("Take 20 mg.", "Take 20 micrograms.", "20 mg"),
        ("It holds 30 litres.", "It holds 30 gallons.", "30 litres"),
        ("It runs at 50 MB/s.", "It runs at 50 Mbps.", "50 MB/s"),
        ("It costs C$80.", "It costs $80.", "C$80"),
        ("It costs $15 per user per year.", "It costs $15/user/month.", "$15"),
        ("It costs $15 monthly.", "It costs $15 annually.", "$15"),
        ("Net income was $8 million.", "Net income was $(8) million.", "$8 million"),
        ("It needs at least 16 GB.", "It needs at most 16 GB.", "16 GB"),
        ("It shuts at 9 pm.", "It shuts at 9 am.", "9 pm"),
        ("Sales rose in Q3.", "Sales rose in Q2.", "3"),
        ("Six boats sank.", "Two were lost.", "Six"),
        ("Season 1 is out.", "We pick a show every week.", "1"),
    ],
)
def test_a_figure_that_could_be_right_goes_to_the_judge(claim, quote, figure):
    figures = check_figures(claim, [quote])
    assert figures.absent == []
    assert figures.doubtful == [figure]


@pytest.mark.parametrize(
    ("claim", "quote", "figure"),
    [
        ("It gives 7 MW.", "It gives 6 MW.", "7 MW"),
        ("It gives 8,800 MW.", "It gives 8,880 MW.", "8,800 MW"),
        ("It has 7 berths.", "It has 5 berths.", "7"),
        ("It has forty staff.", "It has 14 staff.", "forty"),
        ("In 1905 the pier opened.", "The pier opened in 1904.", "1905"),
        ("It opened on 9 March 2024.", "It opened on 3 March 2024.", "9 March 2024"),
        ("Sales rose 37%.", "Sales rose sharply.", "37%"),
        ("Sales were $1,677 million.", FILING + "| Sales | $ 1,577 | 1,373 |", "$1,677 million"),
        ("Over 200 came.", "In all 34 came.", "200"),
    ],
)
def test_a_figure_that_stands_nowhere_is_absent(claim, quote, figure):
    assert check_figures(claim, [quote]) == Figures([figure], [])


PIECES = [
    *[
        "0",
        "1",
        "05",
        "31",
        "2024",
        "8,880",
        ".",
        ",",
        "-",
        "/",
        "%",
        "$",
        "m",
        "k",
        "s",
        "万",
        "十",
        "一",
        "३",
        "²",
        "İ",
        "ſ",
    ],
    " ",
    " to ",
    "May",
]
WORDS = [
    " one",
    " million",
    " about ",
    " MW",
    "Python ",
    " second",
    " a dozen",
    " minus ",
    " in ",
    " half",
]


@given(st.lists(st.sampled_from(PIECES + WORDS), max_size=12).map("".join) | st.text())
def test_a_text_lacks_none_of_its_own_figures(text):
    assert missing_figures(text, [text]) == []


TEXTS = st.lists(
    st.sampled_from([*PIECES, *WORDS, "^", "e", "(", ")", "½", "7" * 45]), max_size=10
).map("".join)


@given(TEXTS, TEXTS)
def test_any_figure_is_named_as_the_claim_writes_it(claim, quote):
    assert all(figure in claim for figure in missing_figures(claim, [quote]))
