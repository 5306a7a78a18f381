"""The HTML export in a real Chromium."""

import re
from contextlib import asynccontextmanager
from dataclasses import replace
from io import BytesIO

import pytest
import pytest_asyncio
from PIL import Image
from playwright.async_api import async_playwright, expect

from scout_agent.export.files import export, export_report
from scout_agent.export.site import export_site
from scout_agent.report.blocks import Statement, Table, label
from scout_agent.report.evidence import Calculation, Input
from scout_agent.report.labels import Labels
from scout_agent.sources.ocr import cache
from tests.export import reports
from tests.export.reports import ARRAY, AUCTION, SAMPLE, SEALS, made_of, tidal
from tests.export.test_pdf import text_of
from tests.rig.mongo import find_program

pytestmark = pytest.mark.asyncio(loop_scope="module")
SIZES = [(320, 568), (768, 1024), (1280, 800)]
PHONE = (360, 740)
OVERFLOW = "document.documentElement.scrollWidth - document.documentElement.clientWidth"
SMALL_TARGETS = """[...document.querySelectorAll("a:not(.contents a), button, summary")]
  .filter((target) => target.checkVisibility())
  .filter((target) => Math.min(target.offsetWidth, target.offsetHeight) < 40)
  .map((target) => target.outerHTML)"""


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def browser():
    path = find_program("chromium", "chromium-browser", "google-chrome")
    async with async_playwright() as playwright:
        # No name resolves, so that the browser itself can reach nothing.
        closed = ["--host-resolver-rules=MAP * ~NOTFOUND"]
        yield await playwright.chromium.launch(executable_path=path, args=closed)


@asynccontextmanager
async def opened(browser, file, size=(1280, 800), **options):
    """A page that must raise no error and load nothing beyond files."""
    viewport = dict(zip(("width", "height"), size, strict=True))
    page, faults = await browser.new_page(viewport=viewport, **options), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda sent: sent.is_navigation_request() or faults.append(sent.url))
    await page.goto(file.absolute().as_uri())
    yield page
    await page.close()
    assert faults == []


@pytest.mark.parametrize("size", SIZES)
async def test_everything_fits_and_can_be_touched(browser, size):
    file = export(tidal(title="Tidal " + "w" * 90), "html")
    async with opened(browser, file, size, has_touch=size[0] < 1000) as page:
        for n in (0, 3, 12):
            await page.locator(".cite").nth(n).click()
            box = await page.locator("#card").bounding_box()
            assert 0 <= box["x"] <= size[0] - box["width"]
            assert 0 <= box["y"] <= size[1] - box["height"] + 1
            assert await page.evaluate(OVERFLOW) == 0
            assert await page.evaluate(SMALL_TARGETS) == []
            await page.click("#card button")


async def test_a_citation_previews_on_hover_and_pins_on_click(browser):
    async with opened(browser, export(tidal(), "html")) as page:
        card, cite = page.locator("#card"), page.locator(".cite").nth(2)
        await cite.hover()
        await expect(card.locator("blockquote")).to_contain_text([AUCTION, SEALS])
        await page.mouse.move(0, 0)
        await expect(card).to_be_hidden()
        await cite.click()
        await page.mouse.move(0, 0)
        await page.wait_for_timeout(300)
        await expect(card).to_be_visible()
        await page.mouse.click(5, 5)
        await expect(card).to_be_hidden()


async def test_the_keyboard_does_the_same(browser):
    async with opened(browser, export(tidal(), "html")) as page:
        card = page.locator("#card")
        await page.keyboard.press("Tab")
        await expect(card).to_contain_text("4 * 1.5 = 6")
        for key in ("Tab", "Enter"):
            await page.keyboard.press(key)
        await expect(card).to_be_focused()
        await expect(card).to_contain_text(AUCTION)
        await page.keyboard.press("Escape")
        await expect(card).to_be_hidden()
        await expect(page.locator(".cite").nth(1)).to_be_focused()


async def test_a_phone_gets_a_sheet_and_the_report_stays_put(browser):
    async with opened(browser, export(tidal(), "html"), PHONE, has_touch=True) as page:
        cite = page.locator(".cite.matched")
        await cite.evaluate("cite => scrollBy(0, cite.getBoundingClientRect().top - 100)")
        before = await cite.bounding_box()
        await cite.tap()
        box = await page.locator("#card").bounding_box()
        assert (box["width"], round(box["y"] + box["height"])) == PHONE
        assert await cite.bounding_box() == before
        verdict = await page.inner_text("#card .verdict")
        assert "not judged" in verdict and "✓" not in verdict


async def test_without_script_a_citation_leads_to_its_quote(browser):
    async with opened(browser, export(tidal(), "html"), java_script_enabled=False) as page:
        await page.locator(".cite").first.click()
        await expect(page.locator(":target blockquote")).to_have_text(ARRAY)
        await expect(page.locator(":target")).to_be_in_viewport()


async def test_dark_on_screen_and_black_on_white_in_print(browser):
    async with opened(browser, export(tidal(), "html"), color_scheme="dark") as page:
        await expect(page.locator("body")).to_have_css("background-color", "rgb(23, 26, 27)")
        await page.emulate_media(media="print")
        await expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")


async def test_a_source_link_scrolls_to_the_quoted_words(browser):
    quote = "Tidal stream, now low-carbon & **dear**, cleared at £172 a megawatt-hour, down 13%."
    source = f"<meta charset=utf-8><p style='margin: 300vh 0'>{quote.replace('**', '')}"
    async with opened(browser, export(made_of(quote), "html")) as page:
        await page.route(
            "**/agency.example/", lambda r: r.fulfill(body=source, content_type="text/html")
        )
        await page.locator(".cite").first.click()
        await page.click("#card summary")
        await page.click("#card figcaption a")
        await page.wait_for_url("https://agency.example/**")
        await expect(page.locator("p")).to_be_in_viewport()


async def test_text_stays_text_and_only_web_addresses_are_links(browser):
    text = '"></title></script><img src=x onerror=alert(1)> {{ 7 * 7 }} &amp'
    async with opened(browser, export(made_of(text, "javascript:alert(1)"), "html")) as page:
        await page.locator(".cite").first.click()
        await page.click("#card summary")
        for place in ("h1", "article h2", "th", ".notice", "#card blockquote", ".code code"):
            assert await page.inner_text(place) == text
        assert await page.title() == text
        assert await page.locator("img, a:not([href^='#'])").count() == 0


async def test_the_site_leads_to_each_report_and_back(browser, tmp_path):
    export_site([tidal(), made_of("<i>क्षत्रिय</i> #1?")], tmp_path / "site")
    async with opened(browser, tmp_path / "site" / "index.html", SIZES[0]) as page:
        assert await page.evaluate(OVERFLOW) == 0
        await page.click("text=<i>क्षत्रिय</i>")
        assert await page.evaluate(SMALL_TARGETS) == []
        await page.click("text=All reports")
        await expect(page.locator(".reports li")).to_have_count(2)


async def test_reasoning_opens_onto_its_premises_and_each_onto_its_quote(browser):
    async with opened(browser, export(tidal(), "html")) as page:
        card = page.locator("#card")
        await page.locator(".cite.reasoning").first.click()
        await expect(card).to_contain_text("6 * 172 = 1032")
        lines = card.locator(".evidence > .ground > summary")
        await expect(lines).to_have_text(
            ["price = 172 [2]", re.compile("6 MW"), re.compile("£198")]
        )
        await expect(card.locator("blockquote:visible")).to_have_count(0)
        await lines.last.click()
        await expect(card.locator("blockquote:visible")).to_have_text(AUCTION)
        assert "✓" not in await card.inner_text()


async def test_code_is_highlighted_captioned_and_copied_exactly(browser):
    permissions = ["clipboard-read", "clipboard-write"]
    async with opened(browser, export(tidal(), "html"), permissions=permissions) as page:
        captions = await page.locator(".code .sentence").all_inner_texts()
        captions = [caption.replace("\u2060", "") for caption in captions]
        assert captions == ["From [1]", "Written from [1], not run"]
        await expect(page.locator("ol > li .code .keyword").first).to_have_text("def")
        await page.click(".code button")
        await expect(page.locator(".code button").first).to_have_text("Copy ✓")
        assert await page.evaluate("navigator.clipboard.readText()") == SAMPLE
        numbers = await page.locator("ol > li").evaluate_all("all => all.map(li => li.value)")
        assert numbers == [1, 2, 3]


async def test_print_is_brief_until_the_switch_adds_quotes_and_workings(browser):
    async with opened(browser, export(tidal(), "html")) as page:
        brief = text_of(await page.pdf())
        await page.check("#print-quotes")
        full = text_of(await page.pdf())
    assert "page 4" in brief and tidal().request.goal not in brief
    for words in ("Six projects won", "6 * 172 = 1032"):
        assert (brief.count(words), full.count(words)) == (0, 1)


async def test_without_script_reasoning_leads_to_its_premises(browser):
    async with opened(browser, export(tidal(), "html"), java_script_enabled=False) as page:
        assert "6 * 172 = 1032" in await page.inner_text("main")
        await page.click(".cite.reasoning")
        await expect(page.locator(":target li")).to_have_count(2)


async def test_a_retracted_paper_is_marked_at_the_citation_and_in_the_card(browser):
    async with opened(browser, export(tidal(), "html")) as page:
        await expect(page.locator(".sentence:has(.matched)")).to_contain_text("(retracted)")
        await page.click(".cite.matched")
        card = await page.inner_text("#card")
        for detail in ("retracted", "Ada Marsh", "Journal of Seals", "10.1000/seal_1", "page 4"):
            assert detail in card


async def test_an_audit_leads_with_its_verdicts_and_gives_each_reason(browser, tmp_path):
    async with opened(browser, export_report(reports.audit(), tmp_path / "audit.html")) as page:
        await expect(page.locator("header .verdicts p")).to_have_text(
            [
                "✓ Supported by the quote 1",
                "≈ Words and figures match; the meaning was not judged 1",
                "✗ Not supported by the quote 1",
                "? Not checked 1",
                Labels().legend,
            ]
        )
        text = await page.inner_text("article")
        assert "The page says that they fell." in text and "It cites nothing." in text
        assert text.count("✓") == 1


async def test_arabic_reads_from_right_to_left_whatever_its_first_word(browser):
    async with opened(browser, export(reports.arabic(), "html")) as page:
        assert await page.get_attribute("html", "lang") == "ar"
        for block in ("h1", "article > p", "article ol", "article table", ".sources"):
            await expect(page.locator(block)).to_have_css("direction", "rtl")
        await expect(page.locator("article blockquote")).to_have_css("direction", "ltr")
        await expect(page.locator(".sources h2")).to_have_text("المصادر")
        for isolated in (page.locator(".cite").first, page.get_by_text("2025-09-03")):
            await expect(isolated).to_have_css("unicode-bidi", "isolate")
            await expect(isolated).to_have_css("direction", "ltr")


@pytest.mark.parametrize("keys", [["Tab"] * 4, ["Shift+Tab"], ["Tab", "Shift+Tab"]])
async def test_tabbing_out_of_the_card_keeps_the_readers_place(browser, keys):
    async with opened(browser, export(tidal(), "html"), (1280, 600)) as page:
        cite = page.locator("td .cite").first
        await cite.focus()
        await page.keyboard.press("Enter")
        place = await page.evaluate("scrollY")
        for key in keys:
            await page.keyboard.press(key)
        await expect(cite).to_be_focused()
        assert await page.evaluate("scrollY") == place > 0


async def test_escape_brings_the_citation_back_into_view(browser):
    async with opened(browser, export(tidal(), "html")) as page:
        cite = page.locator(".cite").first
        await cite.click()
        await page.evaluate("scrollTo(0, 9999)")
        await expect(cite).not_to_be_in_viewport()
        await page.keyboard.press("Escape")
        await expect(cite).to_be_in_viewport()


async def test_the_sheet_never_covers_the_sentence_that_it_backs(browser):
    async with opened(browser, export(tidal(), "html"), PHONE, has_touch=True) as page:
        for cite in (await page.locator("article .cite").all())[::4]:
            await cite.evaluate("cite => cite.scrollIntoView({block: 'end'})")
            await cite.tap()
            sentence = await cite.locator("..").bounding_box()
            card = await page.locator("#card").bounding_box()
            assert 0 <= sentence["y"] <= card["y"] - sentence["height"]
            await page.tap("#card button")


async def test_each_sheet_starts_at_its_top_and_back_only_closes_it(browser):
    long = [reports.quoting(f"Fact {n}.", f"{n} {ARRAY[:-1]}, " * 9) for n in range(2)]
    file = export(reports.state_of(reports.report_with(reports.Prose(tuple(long)))), "html")
    async with opened(browser, file, PHONE, has_touch=True) as page:
        card, cites = page.locator("#card"), page.locator(".cite")
        await cites.first.tap()
        assert await card.evaluate("card => { card.scrollTop = 200; return card.scrollTop }") == 200
        await cites.last.tap()
        assert await card.evaluate("card => card.scrollTop") == 0
        await page.go_back()
        await expect(card).to_be_hidden()
        assert page.url == file.absolute().as_uri()
        await cites.first.tap()
        await page.tap("#card button")
        await page.wait_for_function("() => !history.state")
        await page.go_back()
        assert page.url == "about:blank"


async def test_another_citation_previews_while_one_is_pinned(browser):
    async with opened(browser, export(tidal(), "html")) as page:
        await page.locator(".cite").nth(1).click()
        await page.hover(".cite.matched")
        await expect(page.locator("#card blockquote")).to_have_text(SEALS)
        await expect(page.locator("#card")).to_be_in_viewport()
        await page.mouse.move(0, 0)
        await expect(page.locator("#card blockquote")).to_have_text(AUCTION)


async def test_a_quoted_table_is_a_table_and_quoted_code_keeps_its_indentation(browser):
    async with opened(browser, export(reports.digest(), "html")) as page:
        await expect(page.locator("article .place").first).to_have_text(
            "Strike prices · sheet A, row 2"
        )
        await page.locator(".cite").first.click()
        for place in ("article", "#card"):
            cells = await page.locator(f"{place} :is(th, td)").all_inner_texts()
            assert cells == ["Round", "Price", "2023", "£198", "2024", "£172"]
        await page.keyboard.press("Escape")
        await page.locator(".cite").nth(1).click()
        for place in ("article", "#card"):
            assert await page.inner_text(f"{place} pre") == SAMPLE


async def test_a_wide_table_uses_the_window_and_keeps_its_first_column(browser):
    async with opened(browser, export(reports.wide(9), "html")) as page:
        table, first = page.locator("article .table"), page.locator("td").first
        assert await table.evaluate("table => table.scrollWidth - table.clientWidth") == 0
        assert await page.evaluate(OVERFLOW) == 0
        await page.set_viewport_size({"width": 360, "height": 740})
        before = await first.bounding_box()
        await table.evaluate("table => table.scrollLeft = 9999")
        await expect(page.locator("th").last).to_be_in_viewport()
        assert await first.bounding_box() == before
        assert await page.evaluate(OVERFLOW) == 0


async def test_the_index_tells_a_refresh_and_searches_within_reports(browser, tmp_path):
    refresh = tidal(title="Seals again")
    refresh.request = replace(refresh.request, kind="refresh", parent="0123456789ab")
    export_site([refresh, tidal(), reports.arabic()], tmp_path / "site")
    async with opened(browser, tmp_path / "site" / "index.html") as page:
        found = page.locator(".reports li:visible")
        await expect(found.filter(has_text="Refreshed")).to_contain_text(["Seals again"])
        await page.fill("input", "SEABED turbines")
        await expect(found.locator(".place")).to_contain_text(["Four turbines stand"] * 2)
        await page.fill("input", "ميغاواط")
        await expect(found).to_contain_text(["MeyGen"])
        await expect(page.get_by_role("status")).to_contain_text("1 found of 3")
        await page.fill("input", "")
        await expect(found).to_have_count(3)
        assert "undefined" not in await page.inner_text("main")


async def test_the_search_takes_whole_words_and_phrases_and_marks_them(browser, tmp_path):
    states = [
        tidal(),
        made_of("A café sealed (C++) in 潮力発電"),
        reports.translated("hi"),
        reports.arabic(),
    ]
    export_site(states, tmp_path / "site")
    async with opened(browser, tmp_path / "site" / "index.html") as page:
        for typed, marked in {
            "seal": [],
            "collisions": ["collisions"],
            '"seabed four"': [],
            '"FOUR turbines" cables': ["Four turbines", "cables"],
            "cafe c++ 発電": ["café", "C++", "発電"],
            "क्षमत": [],
            "नीलामी": ["नीलामी"],
            "انتظار": ["بالانتظار"],
        }.items():
            await page.fill("input", typed)
            await expect(page.locator(".reports li:visible mark")).to_have_text(marked)
            await expect(page.locator(".reports li:visible")).to_have_count(bool(marked) * 1)
            assert "`" not in await page.inner_text("main")


async def test_the_backing_words_come_first_and_the_rest_is_folded(browser):
    async with opened(browser, export(reports.stored_by_0_2(), "html"), PHONE) as page:
        await page.click("td .cite")
        card = page.locator("#card")
        await expect(card.locator("mark:visible")).to_contain_text(["one microsecond"])
        await expect(card.locator("summary")).to_have_text("More quotes: 3")
        await card.locator("summary").click()
        await expect(card).to_contain_text("MINYEAR")
        assert await card.locator("pre").count() == 0
        assert await card.evaluate("card => card.scrollWidth - card.clientWidth") == 0


async def test_each_new_kind_of_evidence_has_its_card(browser, monkeypatch):
    png = BytesIO()
    Image.new("L", (300, 20)).save(png, "PNG")
    pictures = {"file:///home/someone/lease.pdf": png.getvalue()}
    monkeypatch.setattr(cache, "picture_behind", lambda url, quote, folder: pictures[url])
    file = export(reports.analysis(), "html")
    assert "someone" not in file.read_text(encoding="utf-8")
    async with opened(browser, file) as page:
        card, cites = page.locator("#card"), page.locator("article > p .cite")
        for n, words in enumerate(
            [
                ("GROUP BY region", "980000", "Rows in orders: 4,000"),
                ("read from a picture",),
                ("rent * months = 2,900 * 12 = 34,800", "months = 12 (given or assumed)"),
                ("the model's memory",),
            ]
        ):
            await cites.nth(n).focus()
            text = await card.inner_text()
            assert all(part in text for part in words)
            assert await card.locator("img:visible").count() == (n == 1)
        await cites.last.focus()
        await expect(card).to_contain_text("rests on common practice")
        await expect(page.locator(".cite.reasoning")).to_have_count(1)
        assert await page.locator("a:not([href^='#'])").count() == 0


@pytest.mark.parametrize("size", [PHONE, SIZES[2]])
@pytest.mark.parametrize("language", reports.LANGUAGES)
async def test_a_whole_report_is_read_by_keyboard_in_any_script(browser, language, size):
    async with opened(browser, export(reports.translated(language), "html"), size) as page:
        for key in ("Tab", "Enter"):
            await page.keyboard.press(key)
        await expect(page.locator("#card mark").first).to_contain_text("6")
        await page.keyboard.press("Escape")
        await page.wait_for_function("() => !history.state")
        await page.locator(".contents a").last.press("Enter")
        await expect(page.locator("h2:target")).to_have_text(reports.LANGUAGES[language][1][-1])
        await expect(page.locator("h2:target")).to_be_in_viewport()
        name = page.locator(".chart svg:visible text", has_text="MeyGen")
        assert (await name.bounding_box())["height"] > 11
        await page.locator(".chart summary").press("Enter")
        await expect(page.locator(".chart td:visible")).to_contain_text(["MeyGen", "6", "-1.5"])
        assert await page.evaluate(OVERFLOW) == 0


@pytest.mark.parametrize("size", [PHONE, SIZES[2]])
async def test_back_from_a_source_restores_the_place_the_card_and_the_focus(browser, size):
    async with opened(browser, export(tidal(), "html"), size) as page:
        await page.route(
            "**/seals.pdf", lambda route: route.fulfill(body="A source", content_type="text/html")
        )
        cite = page.locator(".cite.matched")
        await cite.click()
        await page.locator("#card figcaption a").focus()
        place = await page.evaluate("scrollY")
        await page.keyboard.press("Enter")
        await page.wait_for_url("https://journal.example/**")
        await page.go_back()
        await expect(page.locator("#card blockquote")).to_have_text(SEALS)
        await page.keyboard.press("Escape")
        await expect(cite).to_be_focused()
        await page.wait_for_function("() => !history.state?.sheet")
        assert await page.evaluate("scrollY") == place > 0


async def test_back_closes_a_sheet_after_a_reload_and_then_leaves(browser):
    file = export(tidal(), "html")
    async with opened(browser, file, PHONE, has_touch=True) as page:
        await page.tap(".cite.matched")
        await page.reload()
        await expect(page.locator("#card blockquote")).to_have_text(SEALS)
        await page.go_back()
        await expect(page.locator("#card")).to_be_hidden()
        await expect(page.locator(".cite.matched")).to_be_in_viewport()
        await page.go_back()
        assert page.url == "about:blank"


async def test_a_card_survives_a_slow_pointer_that_crosses_other_marks(browser):
    facts = [reports.quoting("It is so.", f"Quote {n}.") for n in range(40)]
    file = export(reports.state_of(reports.report_with(reports.Prose(tuple(facts)))), "html")
    async with opened(browser, file) as page:
        first = page.locator(".cite b").first
        await first.hover()
        box = await first.bounding_box()
        for step in range(8):
            await page.mouse.move(box["x"] + 14 * step, box["y"] + 8 + 5 * step)
            await page.wait_for_timeout(70)
        await page.wait_for_timeout(300)
        await expect(page.locator("#card:visible blockquote")).to_have_text("Quote 0.")


async def test_a_cell_keeps_its_lines_and_an_uncited_figure_opens_onto_its_working(browser):
    double = Calculation("own * 2", (Input("own", "4"),), "8")
    row = (label("Sound\nNorth"), Statement("8", verdict="supported", calculations=(double,)))
    report = reports.report_with(Table((label("Site"), label("Double")), (row,)))
    async with opened(browser, export(reports.state_of(report), "html")) as page:
        assert await page.inner_text("td") == "Sound\nNorth"
        await page.click("td .cite")
        await expect(page.locator("#card")).to_contain_text("own * 2 = 4 * 2 = 8")
