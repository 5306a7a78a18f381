import json
import re

import pytest

from scout_agent.export.files import FORMATS
from scout_agent.export.markdown import to_markdown
from tests.app.driving import driving, feed_of, lines_of
from tests.app.stories import HOSTILE, small, store


def squeezed(text):
    return re.sub(r"\W+", "", text)


def inside(user, widget):
    x, y, width, height = widget.content_region
    return "".join(line[x : x + width] for line in lines_of(user.app)[y : y + height])


@pytest.mark.parametrize("size", [(80, 24), (100, 30)], ids=str)
async def test_every_citation_opens_its_own_quote_and_stays_in_sight(offline, size):
    async with driving(offline, feed_of(), size) as user:
        screen = user.app.screen
        marks = screen.document.marks
        assert len(marks) > 10
        for mark in marks:
            await user.press("n")
            assert screen.opened is mark
            shown = (
                mark.premises[0].statement if mark.premises else mark.citations[0].quotes[0]
            ).text
            assert squeezed(shown)[:40] in squeezed(inside(user, screen.popover))
            assert screen.region.contains_region(screen.popover.region)
            spots = (
                (x, y) for y in range(size[1]) for x in find_all(lines_of(user.app)[y], mark.label)
            )
            assert any(screen.get_style_at(*spot).reverse for spot in spots)


def find_all(line, sign):
    return [found.start() for found in re.finditer(re.escape(sign), line)]


async def test_the_mouse_opens_and_pins_a_citation_without_moving_the_report(offline):
    async with driving(offline, feed_of()) as user:
        before = lines_of(user.app)
        y = next(n for n, line in enumerate(before) if "[1]" in line)
        spot = before[y].index("[1]") + 1, y
        await user.pilot.hover(offset=spot)
        await user.sees("✓ Supported by the quote · note")
        assert lines_of(user.app)[: y + 1] == before[: y + 1]
        await user.pilot.hover(offset=(3, 2))
        await user.loses("✓ Supported by the quote · note")
        await user.pilot.click(offset=spot)
        await user.sees("Pinned · [1]", "Notes from this source")


async def test_escape_closes_the_page_then_the_pin_then_the_report(offline):
    async with driving(offline, feed_of(), (80, 24)) as user:
        await user.press("n", "enter", "v")
        await user.sees("to the quote", "▌ ")
        await user.press("escape")
        await user.sees("Pinned · [1]")
        await user.press("escape")
        await user.sees("claims supported")
        await user.press("escape")
        await user.sees("What do you want to find out?")


async def test_the_outline_and_the_sources_lead_into_the_report(offline):
    async with driving(offline, feed_of(), (80, 24)) as user:
        last = user.app.screen.report.sources[-1]
        await user.press("tab", "end", "enter")
        await user.sees(last.url)
        await user.press("tab", "tab", "end", "enter")
        await user.sees("✓ Supported", last.site)


async def test_a_page_from_another_machine_shows_its_quotes_alone(offline):
    folder = store(offline, small("Tides?", verdict="matched"))
    async with driving(offline, feed_of(folder)) as user:
        await user.press("n")
        await user.sees("“Heat pumps kept", "≈ Words and figures match", "0 of 2 claims supported")
        assert "✓" not in user.text
        await user.press("v")
        await user.sees("not stored on this machine", "Heat pumps kept")


async def test_export_writes_a_new_file_each_time(offline, tmp_path):
    async with driving(offline, feed_of(store(offline, small("80/20 rule?")))) as user:
        for keys in (["enter"], ["enter"], ["right"] * list(FORMATS).index("json") + ["enter"]):
            await user.press("e", *keys)
            await user.loses("Export ─")
        await user.until(lambda: len(user.app._notifications) == 3)
        report = to_markdown(user.app.screen.report)
    assert [file.read_text("utf-8") for file in tmp_path.glob("80-20-rule*.md")] == [report] * 2
    assert json.loads(next(tmp_path.glob("*.json")).read_bytes())["goal"] == "80/20 rule?"


async def test_over_ssh_no_browser_opens_and_no_copy_is_claimed(offline, monkeypatch):
    opened = []
    monkeypatch.setattr("webbrowser.open", opened.append)
    monkeypatch.setenv("DISPLAY", ":0")
    monkeypatch.setenv("SSH_TTY", "/dev/pts/1")
    async with driving(offline, feed_of(store(offline, small("Tides?")))) as user:
        await user.press("n", "o")
        await user.sees("Sent to your terminal")
        assert (opened, user.app.clipboard) == ([], "https://coldlab.example/report")
        assert "Copied" not in user.text
        monkeypatch.delenv("SSH_TTY")
        await user.press("o")
        await user.until(lambda: opened == ["https://coldlab.example/report"])


async def test_markup_and_control_characters_stay_text_on_every_screen(offline):
    folder = store(offline, small(HOSTILE, words=HOSTILE), {1: HOSTILE})
    tour = [
        *([], ["n"], ["enter"], ["v"], ["escape", "escape", "t"], ["shift+tab"]),
        *(["ctrl+r"], ["ctrl+l"], ["tab", "x"], ["ctrl+n"]),
    ]
    async with driving(offline, feed_of(folder), (200, 55)) as user:
        for keys in tour:
            await user.press(*keys)
            await user.sees("[/ x [b + [PDF] [@click=app.quit]")
            assert not {"\x1b", "\x07"} & set(user.text)
