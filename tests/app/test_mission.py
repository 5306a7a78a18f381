"""The Mission screen on stored, replayed and watched missions."""

import asyncio
import random
from dataclasses import replace
from functools import partial
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scout_agent.journal import events as ev
from scout_agent.journal.files import Journal, MissionFolder
from scout_agent.journal.state import AgentState
from scout_agent.report.draft import statements_of
from scout_agent.report.edits import Edit, Place
from scout_agent.report.parsing import parse
from scout_tui.cli.progress import Progress
from scout_tui.feeds import REPLAY_SECONDS, Watched, demo
from scout_tui.widgets.draft import Draft, DraftPieces
from scout_tui.widgets.typeset import typeset
from tests.app.driving import driving, feed_of, lines_of, paused_demo, running, send, settle
from tests.app.stories import beginning, long_draft, small, store

MARKDOWN = st.lists(
    st.sampled_from(
        [
            *"|-#*[]`\n 原x",
            "[n1",
            "```py\n",
            "```chart\n",
            "{= 1",
            "\t",
            "1. ",
            "| a | b |\n",
            "long " * 9,
        ]
    )
)


KEYS = [
    *"0123456789zfnpvtrjkaxdbY",
    "tab",
    "shift+tab",
    "enter",
    "escape",
    "end",
    "home",
    "pagedown",
    "right",
    "left",
    "comma",
    "full_stop",
    "f1",
    "f5",
    "slash",
]


async def test_seeking_back_shows_what_playing_up_to_there_showed(offline):
    async with driving(offline, paused_demo(0.3)) as user:
        await settle(user.pilot)
        early = user.text
        await user.press("9")
        await user.sees("fill the gaps ×1", "Draft")
        await user.press("3")
        await user.until(lambda: user.text == early)
        seen = user.app.screen.state.events
        await user.press("full_stop", "full_stop", "comma")
        assert user.app.screen.state.events == seen + 1


def test_a_replay_lasts_twenty_seconds_at_normal_speed(monkeypatch):
    now = [0]
    monkeypatch.setattr("scout_tui.feeds.monotonic", lambda: now[0])
    replay = demo()
    while replay.due() < len(replay.events):
        now[0] += 0.25
    assert abs(now[0] - REPLAY_SECONDS) <= 0.25
    assert not replay.is_moving


async def test_the_trace_follows_until_scrolled_and_folds_and_filters(offline):
    def search(n):
        call = ev.ToolCalled(n, n % 2 + 1, "web_search", f"query {n}.")
        return [call, ev.ToolReturned(n, True, "8 hits", f"details of {n}.")]

    feed = running([*beginning("Tides?"), *(e for n in range(5000) for e in search(n))])
    async with driving(offline, feed, (80, 24)) as user:
        await user.sees("query 4999.")
        await user.press("up", "enter")
        feed.events += [event for n in range(5000, 5050) for event in search(n)]
        await user.sees("details of 4998.", "end follow", "5,050 tools")
        assert "query 5049." not in user.text
        await user.press("end")
        await user.sees("query 5049.")
        await user.press("f")
        await user.sees("Trace · step 1", "query 5048.")
        assert "query 5049." not in user.text


async def test_a_long_list_streams_while_keys_work(offline):
    events = long_draft(2000)
    feed = running(events[:-1000])
    async with driving(offline, feed, (80, 24)) as user:
        await user.sees("not yet checked", "Item 999 of")
        await user.press("home")
        feed.events += events[-1000:]
        await user.until(lambda: user.app.screen.state.events == len(events))
        assert "Item 0 of the list says a little about tides." in user.text
        await user.press("end")
        await user.sees("Item 1999 of")


@given(MARKDOWN, st.integers(12, 90))
def test_any_half_written_draft_fits_its_width(parts, width):
    draft = Draft()
    draft.sync(AgentState.fold([ev.Drafted("".join(parts))]))
    lines = [line for piece in draft.items for line in typeset(piece, width)]
    assert all(line.cell_length <= width for line in lines)


@pytest.mark.parametrize("seed", [3, 24])
async def test_no_burst_of_keys_and_resizes_breaks_a_replay(offline, seed):
    chance = random.Random(seed)
    async with driving(offline, paused_demo(0.4), (80, 24)) as user:
        for _ in range(5):
            for key in chance.choices(KEYS, k=12):
                send(user.app, [key])
                await asyncio.sleep(chance.choice([0, 0, 0.02]))
            await user.pilot.resize_terminal(chance.randint(30, 190), chance.randint(8, 50))
        await user.pilot.resize_terminal(100, 30)
        await user.until(lambda: not user.app.is_starting and not user.app.running)
        await user.press("escape", "escape", "ctrl+l")
        await user.sees("Knowledge")


async def test_watching_follows_another_writer_to_the_report(offline):
    events = small("Tides?")
    journal = Journal(MissionFolder(offline.data_dir / "missions" / events[0].id))
    for event in events[:9]:
        journal.emit(event)
    async with driving(offline) as user:
        await user.sees("● Tides?")
        await user.press("shift+tab", "enter")
        await user.sees("● Research")
        assert isinstance(user.app.screen.feed, Watched)
        assert "steer" not in user.text
        for event in events[9:]:
            journal.emit(event)
        journal.close()
        await user.sees("Report · 8/10")
        await user.press("t")
        await settle(user.pilot)
        assert user.app.screen.state.events == len(events)


async def test_a_journal_without_an_ending_is_interrupted(offline):
    async with driving(
        offline, feed_of(store(offline, small("Tides?", status="interrupted")))
    ) as user:
        await user.sees("■ Interrupted", "c resume")


@pytest.mark.parametrize("place", ["launch", "history"])
async def test_an_edit_in_a_burst_of_keys_acts_in_its_turn(offline, monkeypatch, place):
    # As on a machine so busy that a second passes between any two looks at the clock.
    monkeypatch.setattr("scout_tui.keyboard.monotonic", partial(next, count()))
    async with driving(offline) as user:
        user.app.action_go(place)
        await user.press("slash" if place == "history" else "end")
        await user.press("a", "b", "ctrl+u", "x", "y", "backspace", "z")
        field = user.app.focused
        assert (field.value if place == "history" else field.text) == "xz"


async def test_a_draft_is_never_shown_with_its_marks(offline):
    text = "**Keep it** [n1]. It runs {= a * 3; a = 2} [n1, n2]. It is new [known]. No price [gap]."
    pieces = DraftPieces()
    for end in range(len(text) + 1):
        state = AgentState.fold([ev.Drafted(text[:end])])
        shown = " ".join(piece.text for piece in pieces.of(state))
        assert "Keep it. It runs 6. It is new. No price.".startswith(shown.rstrip("* "))
    feed = running([*beginning("Tides?"), ev.PhaseEntered("write")])
    async with driving(offline, feed, (80, 24)) as user:
        feed.events.append(ev.Drafted(text))
        await user.sees("Keep it. It runs 6. It is new. No price.")


async def test_the_judge_rules_on_a_draft_as_it_streams(offline):
    text = "Pumps hum.\n\nPumps fly.\n\nPumps"
    hum, fly, _ = statements_of(parse(text, {}))
    feed = running([*beginning("Pumps?"), ev.PhaseEntered("write"), ev.Drafted(text)])
    async with driving(offline, feed, (80, 24)) as user:

        def style_of(words):
            y, line = next((y, line) for y, line in enumerate(lines_of(user.app)) if words in line)
            return user.app.screen.get_style_at(line.index(words), y)

        await user.sees("● Write", "● Judge", "Pumps fly.")
        grey = style_of("Pumps hum").color
        rulings = replace(hum, verdict="supported"), replace(fly, verdict="unsupported")
        feed.events.append(ev.Judged(rulings))
        await user.sees("1✓ 1✗")
        assert style_of("Pumps hum").color != grey and style_of("Pumps fly").strike
        edit = Edit(Place(2, 2), "replace", "Pumps stay put.")
        feed.events += [ev.DraftEnded(), ev.PhaseEntered("edit"), ev.Edited("mend", (edit,))]
        await user.sees("● Edit", "Pumps stay put.")
        assert "Pumps fly" not in user.text


async def test_every_notice_is_shown_whole_by_the_app_and_by_the_command(offline, capsys):
    notices = [ev.Noticed("A slow page was left."), ev.Noticed("No sheet was read.", True)]
    events = [*beginning("Tides?"), *notices]
    with Progress(verbose=False, stored=0) as progress:
        for event in events:
            progress.show(event)
    printed = capsys.readouterr().err
    assert "A slow page was left.\n" in printed
    assert "No sheet was read. (this could change the answer)" in printed
    async with driving(offline, running(events), (80, 24)) as user:
        await user.sees(
            "notice  A slow page was left.", "could change the answer  No sheet was read."
        )
