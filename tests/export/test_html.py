"""The HTML export in a real Chromium."""

from contextlib import asynccontextmanager

import pytest
import pytest_asyncio
from playwright.async_api import async_playwright, expect

from scout_agent.export.files import export
from scout_agent.export.site import export_site
from tests.export.reports import ARRAY, AUCTION, SEALS, made_of, tidal
from tests.rig.mongo import find_program

pytestmark = pytest.mark.asyncio(loop_scope="module")
SIZES = [(320, 568), (390, 844), (768, 1024), (1280, 800), (1920, 1080)]
OVERFLOW = "document.documentElement.scrollWidth - document.documentElement.clientWidth"
SMALL_TARGETS = """[...document.querySelectorAll("a, button, summary")]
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
        for n in (0, 2, 9, 12):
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
        await expect(card.locator("blockquote")).to_have_text([AUCTION, SEALS])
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
    async with opened(browser, export(tidal(), "html"), SIZES[1], has_touch=True) as page:
        cite = page.locator(".cite.matched")
        await cite.scroll_into_view_if_needed()
        before = await cite.bounding_box()
        await cite.tap()
        box = await page.locator("#card").bounding_box()
        assert (box["width"], round(box["y"] + box["height"])) == SIZES[1]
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
        await page.click("#card figcaption a")
        await page.wait_for_url("https://agency.example/**")
        await expect(page.locator("p")).to_be_in_viewport()


async def test_text_stays_text_and_only_web_addresses_are_links(browser):
    text = '"></title></script><img src=x onerror=alert(1)> {{ 7 * 7 }} &amp'
    async with opened(browser, export(made_of(text, "javascript:alert(1)"), "html")) as page:
        await page.locator(".cite").first.click()
        for place in ("h1", "article h2", "th", ".notice", "#card blockquote", "#card code"):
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
        await expect(page.locator(".shelf li")).to_have_count(2)
