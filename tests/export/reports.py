"""Made-up reports: one with every kind of block, and one made of a given text."""

from dataclasses import replace

from scout_agent.journal import events as ev
from scout_agent.journal.request import MissionRequest
from scout_agent.journal.state import AgentState
from scout_agent.report.blocks import Chart, Citation, Code, Prose, Section, Statement, Table, label
from scout_agent.report.citing import as_quotes
from scout_agent.report.evidence import (
    Calculation,
    Input,
    Metadata,
    QueriedTable,
    Query,
    Quote,
    Source,
)
from scout_agent.report.report import assemble

AUCTION = (
    "Six projects won contracts. Tidal stream cleared at £172 a megawatt-hour, down from £198."
)
ARRAY = (
    "The Sound array has four 1.5 MW turbines on the seabed, and has sent power ashore without a "
    "break since its second cable was laid in 2018."
)
SEALS = "Tagged seals kept about 200 metres from turning rotors; no collision was recorded."
HINDI = "क्षत्रिय नीति के तहत ₹20,000 करोड़ की योजना बनी।"
SAMPLE = "def power(turbines):\n    return sum(t.rating for t in turbines)"
PRICES = "| Round | Price |\n|---|---|\n| 2023 | £198 |\n| 2024 | £172 |"
PAPER = Metadata(("Ada Marsh", "Ben O'Tide"), "Journal of Seals", "10.1000/seal_1", ("retracted",))
DAY = "2026-03-01"
SOURCES = {
    1: Source(1, "https://agency.example/auction#r7", "Auction results", "2025-09-03", DAY),
    2: Source(2, "https://operator.example/" + "0f3a" * 30, "The Sound array", "", DAY),
    3: Source(
        3,
        "https://journal.example/seals.pdf",
        "Seals near turbines",
        "2021-05-04",
        DAY,
        "memory",
        PAPER,
    ),
    4: Source(4, "file:///home/someone/private/site%20visit.md", "Site visit", "", DAY, "local"),
}
QUOTES = {
    1: Quote(1, 0, len(AUCTION), AUCTION, "Results by technology"),
    2: Quote(2, 0, len(ARRAY), ARRAY),
    3: Quote(3, 0, len(SEALS), SEALS, "Findings", page=4),
    4: Quote(4, 0, len(HINDI), HINDI, locator="line 40"),
}
CAPACITY = Calculation(
    "turbines * rating", (Input("turbines", "4", QUOTES[2]), Input("rating", "1.5", QUOTES[2])), "6"
)
HOUR = Calculation("mwh * price", (Input("mwh", "6"), Input("price", "172", QUOTES[1])), "1032")


def said(text, *sources, verdict="supported", **more):
    citations = tuple(Citation(n, (QUOTES[n],)) for n in sources)
    return Statement(text, citations, verdict, 1, **more) if sources else label(text)


def quoting(text, quote, source=1, context="", kind="fact"):
    citation = Citation(source, (Quote(source, 0, len(quote), quote, context),))
    return Statement(text, (citation,), "supported", 1, kind=kind)


def reasoned(text, *premises, **more):
    return Statement(text, (), "supported", 1, kind="reasoning", premises=premises, **more)


def remembered(text):
    return Statement(text, (), "supported", 1, kind="unconfirmed")


def section(heading, *blocks):
    return Section(heading or "0", label(heading), blocks)


def report_with(*blocks, title="Tides", **changes):
    return replace(assemble(title, [section("", *blocks)], SOURCES), **changes)


def state_of(report, goal="Which tidal arrays are running, and at what cost?", **request):
    state = AgentState(
        "4f2a9c01d3e7", MissionRequest(goal, **request), f"{DAY}T12:00:00+00:00", "sarvam-105b"
    )
    state.status, state.report, state.critiques = "done", report, [ev.Critiqued(8)]
    return state


def tidal(**changes):
    largest = said("The largest array in operation delivers 6 MW.", 2, calculations=(CAPACITY,))
    price = said("Prices fell to £172 a megawatt-hour in the latest auction, from £198.", 1)
    seals = said("Seals keep about 200 metres away from turning rotors.", 3, verdict="matched")
    cost = said("Cost, more than harm to wildlife, is what holds tidal power back.", 1, 3)
    advice = reasoned("Budget £1,032 for an hour.", largest, price, calculations=(HOUR,))
    header = tuple(map(label, ("Array", "Capacity", "Running since", "Contract price")))
    rows = (
        (
            said("Sound"),
            said("6 MW", 2, row="Sound", column="Capacity"),
            said("2018", 2),
            said("£172 a MWh", 1),
        ),
        (said("North Race"), said("not found"), said("not found"), said("£198 a MWh", 1)),
    )
    steps = (
        Prose((reasoned("Add up the ratings first.", largest),), "numbered", number=1),
        Code(quoting(SAMPLE, SAMPLE, 2, kind="code"), "python", depth=1),
        Prose((quoting("There have been two rounds.", PRICES),), "bullet", depth=1),
        Prose((replace(reasoned("Then print the total."), is_bold=True),), "numbered", number=2),
        Code(quoting('print(power(fleet), "MW")', SAMPLE, 2, kind="code"), "python"),
        Prose((reasoned("Last, compare it with the contract.", price),), "numbered", number=3),
    )
    sections = [
        section("", Prose((largest, price, cost, advice))),
        section(
            "What is running",
            Prose((said("Four turbines stand on the seabed of the Sound, on two cables.", 2),) * 3),
            Table(header, rows),
            section("Working out the output", *steps),
        ),
        section(
            "Effects on wildlife",
            Prose((seals,), "bullet"),
            Prose((said("The field `collisions` is zero in every survey.", 3),), "bullet"),
            Prose((said(SEALS, 3),), "quote"),
            Prose((said(HINDI, 4),), "quote"),
        ),
        section(
            "Open questions", Prose((said("What does a turbine cost to maintain?"),), "bullet")
        ),
    ]
    report = assemble("Tidal power in northern Europe: small, steady and dear", sections, SOURCES)
    return state_of(replace(report, **changes), docs=("/home/someone/private",))


def arabic(**changes):
    fact = "تبلغ قدرة المحطة 6 ميغاواط منذ عام 2018."
    blocks = (
        Prose(
            (quoting(f"MeyGen هي أكبر محطة للمد والجزر، و{fact}", fact), quoting(fact, ARRAY, 2))
        ),
        Prose((said(ARRAY, 2),), "quote"),
        Prose((reasoned("لذلك ننصح بالانتظار.", quoting(fact, fact)),), "numbered", number=1),
        Table((label("المحطة"), label("القدرة")), ((label("MeyGen"), quoting("6 ميغاواط", fact)),)),
    )
    report = report_with(*blocks, title="MeyGen وطاقة المد والجزر في أوروبا", **changes)
    return state_of(report, "ما هي محطات المد والجزر العاملة؟")


LANGUAGES = {
    "hi": (
        "ज्वारीय ऊर्जा: छोटी, स्थिर और महँगी",
        ("क्या चल रहा है", "लागत कितनी है", "वन्यजीवों पर असर", "आगे क्या करें"),
        "सबसे बड़े संयंत्र की क्षमता 6 मेगावाट है।",
        "MeyGen संयंत्र में चार टर्बाइन हैं, और संयंत्र की क्षमता 6 मेगावाट है।",
        "इसलिए अगली नीलामी तक रुकना बेहतर है।",
        "ज्वार का समय पहले से जाना जा सकता है।",
        ("संयंत्र", "क्षमता", "उत्तरी जलडमरूमध्य"),
    ),
    "ar": (
        "طاقة المد والجزر: صغيرة وثابتة ومكلفة",
        ("ما الذي يعمل", "كم تبلغ التكلفة", "الأثر على الحياة البرية", "الخطوة التالية"),
        "تبلغ قدرة أكبر محطة 6 ميغاواط منذ عام 2018.",
        "تضم محطة MeyGen أربعة توربينات، وتبلغ قدرة المحطة 6 ميغاواط منذ عام 2018.",
        "لذلك ننصح بالانتظار حتى المزاد القادم.",
        "يمكن معرفة مواعيد المد مسبقًا.",
        ("المحطة", "القدرة", "المضيق الشمالي"),
    ),
}


def translated(language):
    """A whole report, with every kind of block and mark."""
    title, headings, claim, quote, advice, known, (plant, power, north) = LANGUAGES[language]
    fact = quoting(claim, quote)
    chart = chart_of(power, "bar", (plant, power), [("MeyGen", "6"), (north, "-1.5")], "MW")
    marks = (replace(fact, calculations=(CAPACITY,)), said(claim, 2, 3), remembered(known))
    blocks = (
        Prose((fact, reasoned(advice, fact), reasoned(advice), *marks)),
        Prose((fact,), "numbered", number=1),
        Code(quoting(SAMPLE, SAMPLE, 2, kind="code"), "python", depth=1),
        Prose((reasoned(advice, fact),), "numbered", number=2),
    )
    first, *rest = headings
    sections = [section("", blocks[0]), section(first, chart, chart.table)]
    sections += [section(heading, *blocks) for heading in rest]
    return state_of(replace(assemble(title, sections, SOURCES), language=language), f"{first}?")


def stored_by_0_2():
    """A cell with all the quotes of its note, of which one sentence of the last backs it."""
    texts = (
        "The smallest year number allowed in a date or datetime object. MINYEAR is 1.",
        "A datetime object holds all that a date object and a time object do.\n"
        "    Like a date object, it assumes the current calendar extended in both directions.",
        f"{ARRAY} {AUCTION} The resolution of a datetime is one microsecond. {SEALS}",
    )
    quotes = tuple(Quote(1, 100 * n, 100 * n + len(text), text) for n, text in enumerate(texts))
    cell = Statement("One microsecond", (Citation(1, quotes),), "supported", row="datetime object")
    return state_of(
        report_with(Table((label("Type"), label("Unit")), ((label("datetime"), cell),)))
    )


def audit():
    """As `verify` makes it: any verdict, with its reason, and statements that cite nothing."""
    statements = (
        said("The array has four turbines.", 2),
        said("Seals keep away.", 3, verdict="matched"),
        said("Prices rose.", 1, verdict="unsupported", reason="The page says that they fell."),
        Statement("Whales like it.", (), "unchecked", reason="It cites nothing."),
        Statement("Buy one.", kind="reasoning"),
    )
    code = Code(Statement("ls -l", verdict="unchecked", kind="code"), "sh")
    return report_with(Prose(statements), code, title="Audit of tides.md")


def wide(columns):
    header = tuple(label(f"Column {n}") for n in range(columns))
    row = (label("Sound"), *[said("Four turbines on the seabed", 2)] * (columns - 1))
    return state_of(report_with(Table(header, (row,) * 3)))


def digest():
    rows, code = PRICES.partition("---|\n")[2], f"Call it so:\n```python\n{SAMPLE}\n```"
    quotes = (
        Quote(1, 0, len(rows), rows, "Strike prices\n| Round | Price |", locator="sheet A, row 2"),
        Quote(2, 0, len(code), code, "Usage"),
        QUOTES[3],
    )
    blocks = as_quotes(quotes)
    return state_of(report_with(*blocks, mode="digest"))


def made_of(text, url="https://agency.example/"):
    """`text` in every place that a page or a model can fill."""
    quote = Quote(1, 0, len(text), text, f"In {text}", locator=text)
    worked = Calculation(text, (Input("x", text, quote),), text)
    cited = Statement(text, (Citation(1, (quote,)),), "matched", 1, calculations=(worked,))
    blocks = (
        Prose((cited, reasoned(text, cited))),
        Prose((cited,), "bullet"),
        Prose((cited,), "quote"),
        Table((label(text),), ((cited,),)),
        Code(replace(cited, kind="code"), text),
    )
    source = Source(1, url, text, metadata=Metadata((text,), text, text))
    report = assemble(text, [section(text, *blocks)], {1: source})
    return state_of(replace(report, notice=text), goal=f"{text}?")


SQL = "SELECT region, sum(amount) AS revenue\nFROM orders\nGROUP BY region ORDER BY revenue DESC"
REVENUE = (("North", 1250400), ("South", 980000), ("East", 410250), ("Returns", -120300))


def chart_of(title, form, header, rows, unit="", source=1):
    """Every value cites one quote of `source`."""
    cells = tuple((label(row[0]), *(quoting(v, "result", source) for v in row[1:])) for row in rows)
    return Chart(label(title), form, Table(tuple(map(label, header)), cells), unit)


def analysis():
    """A note on the user's data: a query, a chart, a scan, a tool's result and their message."""
    orders = QueriedTable("orders", "orders.csv", "0f3a", 4000)
    query = Metadata(query=Query(SQL, ("region", "revenue"), REVENUE, (orders,)))
    sources = {
        1: Source(1, "file:///home/someone/orders.csv#q1", "Revenue by region", metadata=query),
        2: Source(2, "file:///home/someone/lease.pdf", "Lease (lease.pdf)", "", DAY, "local"),
        3: Source(3, "mcp:files/read?path=/home/someone/plan.md", "/home/someone/plan.md"),
        4: Source(4, "user:1"),
    }
    rent = Quote(2, 0, 34, "The monthly rent is 2,900 dollars.", page=3, is_ocr=True)
    year = Calculation(
        "rent * months", (Input("rent", "2,900", rent), Input("months", "12")), "34,800"
    )
    rows = [(region, f"{amount:,}") for region, amount in REVENUE]
    chart = chart_of("Revenue by region", "bar", ("Region", "Revenue"), rows, "$")
    opening = (
        quoting("The North brought in $1,250,400.", "| North | 1250400 |"),
        Statement("The rent is $2,900 a month.", (Citation(2, (rent,)),), "supported"),
        Statement(
            "That is $34,800 a year.", (Citation(2, (rent,)),), "supported", calculations=(year,)
        ),
        remembered("Returns lag behind sales."),
    )
    closing = (
        quoting("The plan is to open in the West.", "We will open in the West.", 3),
        quoting("Your budget is $50,000.", "my budget is $50,000", 4),
        reasoned("Wait a quarter."),
        reasoned("Then decide."),
    )
    blocks = (Prose(opening), chart, chart.table, Prose(closing))
    state = state_of(assemble("The North leads", [section("", *blocks)], sources))
    state.sources = sources
    return state
