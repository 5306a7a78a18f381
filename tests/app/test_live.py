"""Real missions, started and controlled by keys, against the loopback model and web."""

from scout_agent.journal import events as ev
from scout_agent.settings import Settings
from tests.app.driving import driving
from tests.rig.model import refusal, stall

GOAL = "Is tidal power working?"
REPORT = "claims supported"


def events_of(user, kind):
    feed = list(user.app.missions.values())[-1]
    return [event for event in feed.events if isinstance(event, kind)]


async def launch(user, *options):
    await user.type(GOAL)
    await user.press(*options, "enter")


async def test_a_mission_ends_on_its_report_and_so_does_its_replay(settings):
    async with driving(settings) as user:
        rung = []
        user.app.bell = lambda: rung.append(True)
        await launch(user)
        await user.sees("Report · 8/10", REPORT)
        live = user.text
        assert rung == [True]
        await user.press("t")
        await user.sees("✓ Done", "✓ Learn")
        live_panes = user.text.splitlines()[:12]

        await user.press("ctrl+r")
        await user.sees("1 mission")
        await user.press("p")
        await user.sees("▶ replay")
        await user.press("plus", "plus", "plus")
        await user.sees(REPORT)
        assert user.text == live
        await user.press("t")
        await user.sees("■ end")
        assert user.text.splitlines()[:5] == live_panes[:5]


async def test_stopping_takes_two_presses_and_offers_to_write(settings, model):
    model.next("executor", None, None, stall)
    async with driving(settings) as user:
        await launch(user)
        await user.sees("2 of 3")
        await user.press("escape")
        await user.sees("esc again stops the mission")
        assert user.app.running
        await user.press("escape")
        await user.sees("■ Stopped", "w write from what you have")
        asked = len(model.bodies("executor"))
        await user.press("w")
        await user.sees(REPORT)
        assert len(model.bodies("executor")) == asked


async def test_steering_reaches_the_replanner_and_a_step_can_be_skipped(settings, model, hold):
    gate = hold("executor")
    async with driving(settings) as user:
        await launch(user)
        await user.sees("0 of 3", "What are the effects on wildlife?")
        await user.type("sOnly [b]seals")
        await user.press("enter")
        await user.until(lambda: model.prompts("replanner"))
        assert "Only [b]seals" in model.prompts("replanner")[0]
        assert [event.text for event in events_of(user, ev.Steered)] == ["Only [b]seals"]
        await user.press("x", "down", "x")
        await user.sees("– 2 What does tidal")
        gate.set()
        await user.sees(REPORT)
        outcomes = {event.step: event.outcome for event in events_of(user, ev.StepFinished)}
        assert outcomes == {1: "done", 2: "skipped", 3: "done"}


async def test_the_plan_can_be_edited_before_any_research(settings, model):
    async with driving(settings, size=(80, 24)) as user:
        await launch(user, "tab", "tab", "right")
        await user.sees("Review the plan")
        await user.press("x", "e", "ctrl+u")
        await user.type("What is the tidal auction price?")
        await user.press("enter", "a")
        await user.type("Can the cable export it?")
        await user.press("enter")
        assert not model.bodies("executor")
        await user.press("enter")
        await user.sees(REPORT)
        steps = user.app.screen.state.steps_with("done")
        assert [(step.question, step.origin) for step in steps] == [
            ("What is the tidal auction price?", "user"),
            ("What are the effects on wildlife?", "plan"),
            ("Can the cable export it?", "user"),
        ]


async def test_a_follow_up_and_a_refresh_are_missions_of_their_own(settings):
    async with driving(settings) as user:
        await launch(user)
        await user.sees(REPORT)
        await user.press("a")
        await user.type("What about seals?")
        await user.press("enter")
        await user.sees("Scout  What about seals?", REPORT)
        await user.press("ctrl+r")
        await user.sees("↳ What about seals?")
        await user.press("down", "u", "u")
        await user.sees(REPORT)
        refresh, ask, first = user.app.library.history()
        assert [(m.kind, m.parent) for m in (ask, refresh)] == [
            ("ask", first.id),
            ("refresh", first.id),
        ]


async def test_a_mission_goes_on_while_the_user_is_elsewhere(settings, hold):
    gate = hold("planner")
    async with driving(settings) as user:
        await launch(user)
        await user.sees("● Plan")
        await user.press("ctrl+r")
        await user.sees(f"● {GOAL}")
        await user.press("enter")
        await user.sees("s steer")
        await user.press("ctrl+n")
        gate.set()
        await user.sees("has ended", f"✓ {GOAL}")


async def test_a_refused_key_is_shown_with_the_way_on_and_the_mission_resumes(settings, model):
    model.always["*"] = refusal(403, "Bad key sk-secret-123", "invalid_api_key_error")
    async with driving(Settings.load(api_key="sk-secret-123")) as user:
        await launch(user)
        await user.sees("✗ Failed", "c resume", "f2 set-up")
        assert "sk-secret" not in user.text
        model.always.clear()
        await user.press("c")
        await user.sees(REPORT)


async def test_the_options_become_the_brief_and_a_wrong_one_loses_nothing(web, tmp_path):
    (tmp_path / "my notes").mkdir()
    (tmp_path / "my notes" / "tide.md").write_text("Tidal power is working at the harbour wall.")
    async with driving(Settings.load()) as user:
        await user.press("escape", "enter")
        await user.sees("no model", "Type a question first")
        await user.type("Is tidal power")
        await user.press("ctrl+j")
        await user.type("working?")
        await user.press("tab", "left", "tab", "tab")
        await user.type("a.example, -b.example")
        await user.press("tab")
        await user.type("my note")
        await user.press("enter")
        await user.sees("There is no file or folder")
        await user.press("s", "enter")
        await user.sees("Digest", "harbour wall")
        brief = user.app.screen.state.request
        assert (brief.goal, brief.depth) == ("Is tidal power\nworking?", "quick")
        assert (brief.sites, brief.exclude_sites) == (("a.example",), ("b.example",))
        assert not web.requests


async def test_set_up_saves_a_key_only_once_it_works(model, monkeypatch):
    monkeypatch.delenv("SCOUT_BASE_URL")
    model.next("other", refusal(403, "No such key: sk-secret-123", "invalid_api_key_error"))
    async with driving(Settings.load()) as user:
        await user.press("left", "enter")
        await user.type(model.url)
        await user.press("enter")
        await user.type("sk-secret-123")
        await user.press("enter")
        await user.type("tiny")
        await user.press("enter")
        await user.sees("✗ ")
        assert "sk-secret" not in user.text
        assert not user.app.settings.config_file.exists()
        await user.press("enter")
        await user.sees("● tiny")
    saved = Settings.load()
    assert (saved.endpoint, saved.model_key.get_secret_value()) == (model.url, "sk-secret-123")
    assert saved.config_file.stat().st_mode & 0o077 == 0


async def test_a_key_typed_for_one_provider_is_not_kept_for_the_next():
    async with driving(Settings.load()) as user:
        await user.press("enter")
        await user.type("sk-secret")
        await user.press("up", "right")
        assert user.app.screen.query_one("#key").value == ""
