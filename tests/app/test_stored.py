"""History, Memory, and what works on every screen."""

import asyncio
from pathlib import Path

import pytest

from scout_tui.app import ScoutApp
from scout_tui.screens.audit import AuditScreen
from tests.app.driving import driving, feed_of
from tests.app.stories import LESSONS, conversation, stock, store
from tests.table.stories import suppliers


async def test_history_is_searched_and_forgetting_takes_two_presses(offline):
    ferry = stock(offline)[-1]
    async with driving(offline) as user:
        await user.press("ctrl+r")
        await user.sees("10 missions", "mean 6.5")
        await user.type("/xx")
        await user.sees("No mission matches")
        await user.press("ctrl+u")
        await user.type("which ports")
        await user.press("enter")
        await user.sees("1 mission ")
        await user.press("x")
        await user.sees("x again deletes")
        assert ferry.journal.exists()
        await user.press("x")
        await user.sees("No mission matches")
        assert not ferry.path.exists()


async def test_history_has_a_row_a_thread_and_finds_a_reports_words(offline):
    conversation(offline)
    stock(offline, start=3)
    async with driving(offline, size=(80, 24)) as user:
        await user.press("ctrl+r")
        await user.sees("11 missions", "3 turns")
        await user.type("/METER")
        await user.sees("1 mission ", "Is my heat pump enough?", "Watch the meter for a week.")
        await user.press("enter", "x")
        await user.sees("its 2 later turns")
        await user.press("enter")
        await user.sees("Version 2")


async def test_a_second_press_on_another_mission_deletes_nothing(offline):
    folders = stock(offline)
    async with driving(offline) as user:
        await user.press("ctrl+r")
        await user.sees("10 missions")
        await user.press("x", "down", "x")
        await user.sees(f"deletes {folders[-2].path.name}")
    assert all(folder.journal.exists() for folder in folders)


async def test_a_damaged_journal_is_named_and_the_rest_are_listed(offline):
    stock(offline)[0].journal.write_text("not a journal\n")
    async with driving(offline, size=(200, 55)) as user:
        await user.sees("damaged", "electric ferry")


async def test_memory_is_searched_as_you_type_and_an_entry_can_be_removed(offline):
    stock(offline)
    async with driving(offline) as user:
        await user.sees("electric ferry")
        await user.press("ctrl+l")
        await user.sees("5 findings", "3 lessons", "walled.example")
        await user.type("/freig")
        await user.sees("1 finding ", "740 metres")
        await user.press("enter", "tab", "x", "x")
        await user.sees("2 lessons")
        assert {lesson.text for lesson in user.app.library.memory.lessons()} == set(LESSONS[1:])
        await user.press("shift+tab", "enter")
        await user.sees("claims supported", "740 metres")


async def test_the_palette_runs_a_screens_action_and_a_theme_is_kept(offline):
    async with driving(offline, feed_of()) as user:
        await user.press("ctrl+p", *"trace")
        await user.sees("The flow and the trace")
        await user.press("enter")
        await user.sees("✓ Learn")
        user.app.theme = "scout-light"
        await user.until(lambda: ScoutApp(offline).theme == "scout-light")


async def test_a_tiny_terminal_breaks_no_screen(offline):
    stock(offline)
    async with driving(offline, feed_of(), (20, 6)) as user:
        await user.press("n", "enter", "v", "escape", "t", "tab", "tab", "?", "escape")
        await user.press("a", "escape", "slash", "e", "escape", "e", "escape", "Y")
        await user.press("ctrl+r", "ctrl+l", "f2", "ctrl+n")
        await user.pilot.resize_terminal(100, 30)
        await user.sees("electric ferry")


OPENERS = {
    "history": lambda app: app.action_go("history"),
    "memory": lambda app: app.action_go("memory"),
    "setup": lambda app: app.action_go("setup"),
    "replay": lambda app: app.action_demo(),
    "stored": lambda app: app.show(app.feed_of("last")),
    "audit": lambda app: app.push_screen(AuditScreen(Path("missing.md"))),
}


@pytest.mark.parametrize("place", [*OPENERS, "table"])
async def test_a_screen_may_be_left_at_any_moment_of_its_opening(offline, place):
    if place == "table":
        store(offline, *suppliers())
    else:
        conversation(offline)
    async with driving(offline, size=(80, 24)) as user:
        for turns_of_the_loop in range(30):
            OPENERS.get(place, OPENERS["stored"])(user.app)
            for _ in range(turns_of_the_loop):
                await asyncio.sleep(0)
            user.app.action_go("launch")
            await user.sees("What do you want to find out?")


async def test_a_deletion_stands_when_the_screen_is_left_in_the_same_burst(offline):
    ferry = stock(offline)[-1]
    async with driving(offline) as user:
        await user.press("ctrl+r")
        await user.sees("10 missions")
        await user.press("x", "x", "escape")
        await user.until(lambda: not ferry.path.exists())
