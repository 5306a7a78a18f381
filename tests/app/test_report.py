import json
import re
import string
from functools import partial

import pytest

from scout_agent.export.files import FORMATS
from scout_agent.export.markdown import to_markdown
from scout_agent.report.backing import backing_of, in_short
from scout_agent.settings import Settings
from tests.app.driving import driving, feed_of, lines_of
from tests.app.stories import HOSTILE, SCRIPT, conversation, digest, figures, runbook, small, store


def squeezed(text):
    return re.sub(r"\W+", "", text)


def inside(user, widget):
    x, y, width, height = widget.content_region
    return "".join(line[x : x + width] for line in lines_of(user.app)[y : y + height])


@pytest.mark.parametrize("size", [(80, 24), (100, 30)], ids=str)
async def test_each_mark_opens_its_own_quote_and_stays_in_sight(offline, size):
    async with driving(offline, feed_of(), size) as user:
        screen = user.app.screen
        marks = screen.document.marks
        assert len(marks) > 10
        for mark in marks[:14]:
            await user.press("n")
            assert screen.opened is mark
            if mark.data:
                shown = mark.data.rows[0][0].text
            elif mark.statement.calculations:
                shown = mark.statement.calculations[0].formula
            elif mark.premises:
                shown = in_short(mark.statement.premises[0], mark.statement)
            elif not mark.quotes:
                shown = "from the model's memory" if mark.label == "‡" else "common practice"
            else:
                shown = max(backing_of(mark.statement).shown[0].text.split("|"), key=len)[:12]
            assert squeezed(shown)[:20] in squeezed(inside(user, screen.popover))
            assert screen.region.contains_region(screen.popover.region)
            await user.until(partial(is_lit, user.app, mark.label))


def is_lit(app, label):
    spots = ((x, y) for y, line in enumerate(lines_of(app)) for x in find_all(line, label))
    return any(app.screen.get_style_at(*spot).reverse for spot in spots)


def find_all(line, sign):
    return [found.start() for found in re.finditer(re.escape(sign), line)]


async def test_the_mouse_opens_and_pins_a_citation_without_moving_the_report(offline):
    async with driving(offline, feed_of()) as user:
        before = lines_of(user.app)
        y = next(n for n, line in enumerate(before) if "[1]" in line)
        spot = before[y].index("[1]") + 1, y
        await user.pilot.hover(offset=spot)
        await user.sees("✓ Supported by the quote")
        assert lines_of(user.app)[: y + 1] == before[: y + 1]
        await user.pilot.hover(offset=(3, 2))
        await user.loses("✓ Supported by the quote")
        await user.type("awh")
        await user.pilot.hover(offset=spot)
        await user.type("at next?")
        await user.sees("› what next?")
        await user.pilot.click(offset=spot)
        await user.sees("esc unpin", "://isles-grid")


async def test_escape_closes_the_page_then_the_pin_then_the_report(offline):
    async with driving(offline, feed_of(), (80, 24)) as user:
        await user.press("n", "n", "enter", "v")
        await user.sees("to the quote", "▌ ")
        await user.press("escape")
        await user.sees("esc unpin")
        await user.press("escape")
        await user.sees("claims supported")
        await user.press("escape")
        await user.sees("What do you want to find out?")


async def test_the_outline_and_the_sources_lead_into_the_report(offline):
    async with driving(offline, feed_of(), (80, 24)) as user:
        last = user.app.screen.report.sources[-1]
        await user.press("tab", "end", "enter")
        await user.sees(f"[1] {user.app.screen.report.sources[0].title}")
        await user.press("tab", "tab", "end", "enter")
        await user.sees(f"[{len(user.app.screen.report.sources)}] {last.title}", "✓ Supported")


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
            await user.sees("Saved")
            user.app.clear_notifications()
            await user.loses("Saved")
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


async def test_reasoning_opens_onto_its_premises_and_each_onto_its_quote(offline):
    async with driving(offline, feed_of(runbook(offline)), (80, 24)) as user:
        await user.sees("-15 °C[1] (retracted)", "defrosting† (retracted)", "Turn on defrosting†.")
        await user.type("nn")
        await user.sees("1 Air pumps give", "2 A defrost takes", "Follows from")
        await user.press("1")
        await user.sees(
            "Heat for each unit · page 4", "│ Kind │ 0 °C │ -15 °C │", "│ Air  │  2.1 │"
        )
        await user.press("escape")
        await user.sees("Follows from these facts")
        await user.press("2", "v")
        await user.sees("https://docs.example/defrost", "▌ A defrost takes")


async def test_code_opens_onto_its_quote_and_is_copied_as_written(offline):
    async with driving(offline, feed_of(runbook(offline))) as user:
        await user.sees("written from [2], not run")
        await user.press("Y")
        await user.until(lambda: user.app.clipboard == SCRIPT)
        await user.type("nnnnn")
        await user.sees("Usage · line 2", "▎ if frost:", "▎     defrost(minutes=8)")


async def test_sources_notices_and_removals_are_read_from_the_report(offline):
    async with driving(offline, feed_of(runbook(offline)), (200, 55)) as user:
        await user.sees("A. Author, B. Author", "doi:10.5555/pumps.7", "2026-01-05", "1 notice")
        await user.sees("the service is busy", "Gas is cheaper. no quote says so")


async def test_a_digests_quote_stands_under_its_heading(offline):
    async with driving(offline, feed_of(digest(offline))) as user:
        lines = lines_of(user.app)
        at = next(n for n, line in enumerate(lines) if "stop working below freezing" in line)
        assert "Myths" in lines[at - 1]
        await user.sees("│ Kind │ 0 °C │ -15 °C │", "│ Air  │  2.1 │")


async def test_a_report_and_a_stored_page_are_searched(offline):
    async with driving(offline, feed_of(), (80, 24)) as user:
        await user.type("/SONAR")
        await user.sees("1 of 2", "Four years of sonar")
        await user.press("enter")
        await user.sees("2 of 2")
        await user.type(" (x")
        await user.sees("not found")
        await user.press("escape", "home", "n", "n", "v")
        await user.type("/heavy vessel")
        await user.sees("1 of 1", "heavy vessel")


@pytest.mark.parametrize(
    "keys", [["a"], ["slash"], ["ctrl+r", "slash"], ["ctrl+l", "slash"]], ids=str
)
async def test_every_sign_can_be_typed_in_a_field(offline, keys):
    async with driving(offline, feed_of(runbook(offline))) as user:
        await user.press(*keys)
        await user.type(string.punctuation)
        field = user.app.focused
        assert (field.text if keys == ["a"] else field.value) == string.punctuation


async def test_the_trace_key_shows_the_trace_where_one_pane_fits(offline):
    async with driving(offline, feed_of(), (80, 24)) as user:
        await user.press("t")
        await user.sees("╭─ Trace")


async def test_export_takes_a_name_and_a_folder_and_asks_before_replacing(offline, tmp_path):
    (tmp_path / "reports").mkdir()
    (kept := tmp_path / "reports" / "pumps.html").write_text("mine")
    async with driving(offline, feed_of(runbook(offline)), (80, 24)) as user:
        await user.press("e", "down", "down", "down")
        await user.type("pumps.html")
        await user.sees("● html", "Web page")
        await user.press("down", "r")
        await user.sees("reports/")
        await user.press("right", "enter")
        await user.sees("pumps.html exists")
        assert kept.read_text() == "mine"
        await user.press("enter")
        await user.sees("Saved")
    assert "Heat pumps in the cold</" in kept.read_text("utf-8")


async def test_anyones_report_is_verified_and_a_match_is_no_pass(tmp_path):
    (tmp_path / "log.txt").write_text("The pump ran for 310 hours in March. It was never serviced.")
    (tmp_path / "r.md").write_text("The pump ran for 310 hours in March [log](log.txt).")
    async with driving(Settings.load(), feed_of()) as user:
        await user.press("f8", "x", "enter")
        await user.sees("Cannot read x")
        await user.press("escape", "f8", *"r.md", "enter")
        await user.sees("0 of 1 claims supported")
        await user.press("f")
        await user.sees("≈ Words and figures match", "It was never serviced")
        assert "✓" not in user.text


async def test_each_kind_of_evidence_has_its_own_card(offline):
    async with driving(offline, feed_of(figures(offline)), (80, 24)) as user:
        await user.sees("1 statement unconfirmed", "same terms‡", "Keep the depot. Ask", "May†")
        await user.press("n")
        await user.sees("│ North  │  412300", "GROUP BY region", "4,000 rows of orders.csv")
        await user.press("y")
        await user.until(lambda: user.app.clipboard.startswith("SELECT region"))
        await user.press("n")
        await user.sees("15.0% = rent / revenue", "5,150 = rent / months", "12  given or assumed")
        await user.press("1")
        await user.sees("rent of the northern depot is 61,800", "Read from a picture")
        await user.press("n")
        await user.sees("Our target is 400,000", "user's own message")
        await user.press("n")
        await user.sees("from the model's memory. Scout found no source")
        assert "✓" not in user.text
        await user.press("n", "n")
        await user.sees("1 A second depot opens in May. [4]")
        await user.press("n")
        await user.sees("The chart's data", "│ West   │  96,400")


async def test_a_wide_table_scrolls_sideways_and_follows_its_marks(offline):
    async with driving(offline, feed_of(figures(offline)), (80, 40)) as user:
        await user.sees("columns 2–5 of 7", "Net sales")
        assert "Capital spending" not in user.text
        await user.press("l")
        await user.sees("columns 6–7 of 7", "│ Region │", "Capital spending")
        await user.press("h", *"n" * 12)
        await user.sees("columns 6–7 of 7", "824,600[1]")


async def test_the_answer_in_sight_is_exported_under_a_title(offline, tmp_path):
    async with driving(offline, feed_of(conversation(offline)[1]), (80, 24)) as user:
        await user.sees("Each takes 8 minutes", "Make it shorter")
        await user.press("e", "down", "right", "right", "down", *"Defrost", "enter")
        await user.sees("Saved")
    (saved,) = tmp_path.glob("*.md")
    assert saved.read_text("utf-8").startswith("# Defrost\n\nEach takes 8 minutes.\n")
