"""Real missions, started and controlled by keys, against the loopback model and web."""

from textual.events import Paste

from scout_agent.journal import events as ev
from scout_agent.settings import Settings
from tests.app.driving import driving, feed_of, send, settle
from tests.app.stories import runbook
from tests.rig.model import refusal, stall
from tests.rig.server import Server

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
        await user.until(lambda: rung)
        await settle(user.pilot)
        live = user.text
        assert rung == [True]
        await user.press("t")
        await user.sees("✓ Done", "✓ Learn")
        live_panes = user.text.splitlines()[:12]

        await user.press("ctrl+r")
        await user.sees("1 mission")
        await user.press("p")
        await user.sees("▶ replay")
        await user.press("8", "plus", "plus", "plus")
        await user.until(lambda: user.text == live)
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


async def test_answers_and_a_remark_bring_a_new_plan_to_review(settings, model):
    question = {"question": "Which isles?", "choices": ["Skerrin", "Others"]}
    plan = {"steps": list(map(model.analyst.step, model.analyst.questions))} | {
        "assumption": "This assumes seas.",
        "questions": [question],
    }
    model.next("planner", plan)
    async with driving(settings, size=(80, 24)) as user:
        await launch(user, "tab", "tab", "right")
        await user.sees("Which isles?", "This assumes seas.", "how it works · limits and pitfalls")
        assert "steer" not in user.text
        await user.press("right", "end", "x", "r")
        await user.type("Think of cost")
        await user.press("enter")
        await user.until(lambda: len(model.bodies("planner")) == 2)
        told = "Think of cost Which isles? Skerrin. Leave out: What are the effects on wildlife?"
        assert told in model.prompts("planner")[1]
        await user.sees("Review the plan", "enter start")
        await user.press("escape")
        await user.sees("■ Stopped")
        assert not model.bodies("executor")


async def ask(user, text):
    await user.type(f"a{text}")
    await user.press("enter")
    await user.until(lambda: user.app.screen.turns[-1].feed.request.goal == text)


async def turn_ends(user, turns):
    screen = user.app.screen
    await user.until(lambda: len(screen.turns) == turns and not screen.running)
    return screen.turns[-1].state


async def test_a_thread_takes_questions_changes_and_challenges_and_goes_back(settings, model, hold):
    async with driving(settings) as user:
        await launch(user)
        await user.sees(REPORT)
        first = user.app.screen.report
        gate = hold("editor")
        await ask(user, "What about seals?")
        await user.sees("● Plan", first.title, "Sources say")
        await user.press("t")
        await user.sees("── Plan")
        await user.press("r")
        gate.set()
        assert not (await turn_ends(user, 2)).is_version
        await user.sees("› What about seals?")

        model.next("editor", {"edits": [{"at": "3-6", "do": "delete"}]})
        await ask(user, "Shorter")
        assert len((await turn_ends(user, 3)).report.sections) < len(first.sections)
        await user.sees("▾ Version 2", "gone")
        await user.press("d", "escape", "left_square_bracket", "b", "b")
        assert (await turn_ends(user, 4)).report.sections == first.sections
        await user.sees("▾ Version 3", settings.model_name)

        await user.press("n")
        disputed = user.app.screen.mark.statement.text
        await user.press("x")
        assert disputed in (await turn_ends(user, 5)).request.goal

        await user.press("ctrl+r")
        await user.sees("1 mission", "5 turns")
        await user.press("u", "u")
        await user.sees("↻ Refresh", REPORT)
        await user.press("ctrl+r")
        await user.sees("6 turns", "↻ ")


async def test_a_turn_is_stopped_and_resumed_beneath_its_report(settings, model, hold):
    gate = hold("editor")
    async with driving(settings, feed_of(runbook(settings))) as user:
        await ask(user, "And in summer?")
        await user.press("escape", "escape")
        await user.sees("■ Stopped", "Air pumps give")
        model.always["editor"] = {"answer": "A defrost takes 8 minutes [n3]."}
        gate.set()
        await user.press("c")
        await user.until(lambda: user.app.screen.turns[-1].state.status == "done")
        await user.loses("■ Stopped")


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


async def test_the_options_become_the_request_and_a_wrong_one_loses_nothing(web, tmp_path):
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
        await user.press("s", "tab", "tab", "tab", "tab", "space", "tab", "left", "tab")
        await user.type("many")
        await user.press("enter")
        await user.sees("Length must be a plain number")
        await user.press("ctrl+u", "9", "0", "enter")
        await user.sees("Digest", "harbour wall")
        request = user.app.screen.state.request
        assert (request.goal, request.depth) == ("Is tidal power\nworking?", "quick")
        assert (request.sites, request.exclude_sites) == (("a.example",), ("b.example",))
        assert (request.recent, request.words) == ("year", 90)
        assert not web.requests


async def test_set_up_saves_a_key_only_once_it_works(model, monkeypatch):
    monkeypatch.delenv("SCOUT_BASE_URL")
    model.next("doctor", refusal(403, "No such key: sk-secret-123", "invalid_api_key_error"))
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


async def test_text_that_comes_in_a_burst_finds_its_field(offline):
    async with driving(offline) as user:
        send(user.app, ("tab", "ctrl+r", "ctrl+n", "a", "tab", "b", "f2"))
        user.app.post_message(Paste("http://127.0.0.1:9/v2\n"))
        await user.sees("http://127.0.0.1:9/v2")
        await user.press("ctrl+n")
        assert user.app.focused.text == "ab"


class Studio(Server):
    def answer(self, seen, exchange):
        exchange.send({"data": [{"id": "small"}, {"id": "large"}]})


async def test_set_up_offers_a_running_server_and_saves_a_search_service(model, monkeypatch):
    for name in ("SCOUT_BASE_URL", "SCOUT_SEARCH", "SCOUT_SEARCH_URL"):
        monkeypatch.delenv(name)
    with Studio() as studio:
        monkeypatch.setattr("scout_agent.llm.discovery.LM_STUDIO", f"{studio.url}/v1")
        async with driving(Settings.load()) as user:
            await user.sees("● LM Studio ✓", "large")
            await user.press("down")
            await user.type(model.url)
            await user.press("tab", "tab", "tab", "down", "tab", "right", "tab", "tab", "enter")
            await user.sees("Tavily has no key")
            await user.press("shift+tab")
            await user.type("tvly-secret")
            await user.press("enter", "enter")
            await user.sees("● large", "search tavily")
    saved = Settings.load()
    assert (saved.model, saved.tavily_api_key.get_secret_value()) == ("large", "tvly-secret")


async def test_set_up_chooses_a_provider_whose_key_is_set_and_never_shows_it(monkeypatch):
    monkeypatch.setenv("GROQ_API_KEY", "gsk-secret")
    async with driving(Settings.load()) as user:
        await user.sees("● Groq ✓", "the one in GROQ_API_KEY")
        assert "gsk-secret" not in user.text
