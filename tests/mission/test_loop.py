import json
import re
import threading
import time
from dataclasses import replace
from datetime import date
from pathlib import Path

import pytest

from scout_agent.export.markdown import to_markdown
from scout_agent.journal import events as ev
from scout_agent.journal.plan import Step
from scout_agent.journal.state import AgentState
from tests.rig.analyst import QUESTIONS, call, passages_in, text_of
from tests.rig.model import refusal, stall, stream
from tests.rig.running import assert_backed, finish, of, resume, run, said, start

pytestmark = pytest.mark.usefixtures("web")
STEPS = [{"question": question, "queries": queries} for question, queries in QUESTIONS.items()]
GAP = {"question": "What limits exports?", "query": "mainland cable export"}
NO_CREDIT = refusal(402, "pay up", "insufficient_quota_error")


async def test_a_whole_mission(model):
    mission = await run(language="English")
    state, folder = mission.state, mission.journal.folder
    assert (state.status, state.score, state.report.mode) == ("done", 8, "model")
    assert state.phases == ["recall", "plan", "research", "write", "critique", "learn"]
    assert {claim.verdict for claim in state.report.claims} == {"supported"}
    assert_backed(state, folder)
    assert state.lessons and state.findings
    assert folder.report.read_text("utf-8") == to_markdown(state.report)
    assert AgentState.fold(folder.read()[0]) == state
    assert len(model.bodies("writer")) == 1 and not model.bodies("editor")
    assert date.today().isoformat() in model.prompts("planner")[0]
    (prompt,) = model.prompts("writer")
    assert "Write in English" in prompt and all(f"[n{n}]" in prompt for n in state.notes)


async def test_the_executor_sees_each_passage_once_and_retypes_none(model):
    model.analyst.questions["What does tidal power cost?"] = ["tidal auction price", "seals"]
    state = (await run()).state
    labels = [label for prompt in model.prompts("executor") for label, _ in passages_in(prompt)]
    assert len(labels) == len(set(labels)) > len(state.notes) > 3
    assert not any(note.claim for note in state.notes.values())


async def test_a_step_that_reads_first_leaves_other_steps_their_passages(model):
    await run()
    (costs,) = (p for p in model.prompts("executor") if "question: What does tidal" in p)
    assert "£172" in costs


async def test_hits_that_are_not_shown_are_named_and_can_be_opened(web, model):
    web.page("/array").delay = 1
    model.analyst.questions = {"What of the islands?": ["tidal arrays in operation capacity"]}

    def opens(body, exchange):
        number = re.search(r"(\d+): The Maren Sound", text_of(body))[1]
        return "", [call("save_note"), call("fetch_page", source=number)]

    model.next("executor", opens)
    await run()
    assert "four seabed turbines" in model.prompts("executor")[1]


async def test_passages_stay_on_show_until_some_call_keeps_them(model):
    model.analyst.questions = {"What does tidal power cost?": ["tidal auction price"]}
    model.next("executor", ("", [call("save_note", passages=["99.9"])]))
    await run()
    second = model.prompts("executor")[1]
    assert "£172" in second and "none of those was shown" in second


async def test_standing_instructions_reach_the_roles_and_are_no_evidence(model):
    Path("SCOUT.md").write_text("Give prices in 99 öre.", "utf-8")
    state = (await run()).state
    for role in ("planner", "executor", "writer", "judge", "critic"):
        assert "│ Give prices in 99 öre." in model.prompts(role)[0]
    assert "öre" not in str(state.notes)


async def test_a_long_report_is_written_in_chapters_by_one_author(model):
    await run(words=4000)
    first, second = model.bodies("writer")
    assert "in 2 replies" in text_of(first) and second["messages"][:2] == first["messages"]
    assert second["messages"][2]["content"].startswith("# What the sources say")


@pytest.mark.parametrize(("tries", "status"), [(1, "done"), (2, "partial")])
async def test_a_report_in_another_language_is_asked_for_again(model, tries, status):
    german = "Gezeitenstrom kostet inzwischen deutlich weniger als noch vor wenigen Jahren [n1]. "
    model.next("writer", *[lambda body, _: model.analyst.reply(body)] * tries, german * 3)
    state = (await run(language="German")).state
    assert len(model.bodies("writer")) == 2 and state.status == status
    assert "another language" in model.prompts("writer")[1]


async def test_the_writer_is_told_to_state_the_assumption(model):
    assumption = "This assumes that tidal stream is meant, not tidal range."
    model.next("planner", {"steps": STEPS, "assumption": assumption})
    await run()
    assert assumption in model.prompts("writer")[0]


async def test_deep_research_goes_on_until_a_round_adds_little(model):
    cable = {"question": "What about the mainland cable?", "queries": ["mainland cable consent"]}
    zebras = {"question": "Where do zebras graze?", "queries": ["zebra"]}
    model.next("replanner", {"steps": [cable]}, {"steps": [zebras]}, {"steps": [GAP]})
    model.always["executor"] = lambda body, _: (
        "Nothing." if "question: Where do zebras" in text_of(body) else model.analyst.reply(body)
    )
    state = (await run(depth="deep")).state
    assert (len(state.steps), len(model.bodies("replanner")), state.status) == (4, 1, "done")


async def test_without_a_model_the_report_is_a_digest_of_quotes():
    mission = await run("What price did tidal stream clear at in the auction?", use_model=False)
    report = mission.state.report
    assert (mission.state.status, report.mode) == ("done", "digest")
    assert report.title.startswith("Digest of quotes") and "£172" in report.claims[0].text
    assert all(claim.text == " ".join(claim.quotes[0].text.split()) for claim in report.claims)
    assert_backed(mission.state, mission.journal.folder)


@pytest.mark.parametrize(
    ("goal", "reason"),
    [
        ("zebra quokka", "searches found nothing"),
        ("Which tidal novel won Booker prizes lately, judges?", "bears on"),
    ],
)
async def test_no_notes_no_report(goal, reason):
    state = (await run(goal, use_model=False)).state
    assert (state.status, state.report) == ("failed", None) and reason in state.reason


async def test_steps_start_before_the_plan_has_ended_and_run_together(model):
    together = threading.Barrier(4, timeout=30)

    def slow_plan(body, exchange):
        stream({"content": json.dumps({"steps": STEPS})[:-2]}, finish=None, gap=0.15)(
            body, exchange
        )
        together.wait()
        exchange.wfile.write(
            b'data: {"choices":[{"delta":{"content":"]}"},"finish_reason":"stop"}]}\n\n'
        )

    def waiting(body, exchange):
        together.wait()
        return model.analyst.reply(body)

    model.next("planner", slow_plan)
    model.next("executor", *[waiting] * 3)
    assert (await run()).state.status == "done" and not together.broken


@pytest.mark.parametrize(
    "reply",
    [
        '<think>try {"a":1}</think>' + json.dumps({"steps": STEPS}),
        "```json\n"
        + json.dumps({"steps": STEPS}).replace("in operation?", "in\noperation?")
        + "\n```",
        stream(
            {"content": json.dumps({"steps": [*STEPS, {"question": "Half a question"}]})[:-9]},
            finish="length",
        ),
        str({"steps": list(QUESTIONS)}),
    ],
)
async def test_plans_as_models_write_them(model, reply):
    model.next("planner", reply)
    assert [e.step.question for e in (await run(depth="quick")).state.steps.values()] == list(
        QUESTIONS
    )


async def test_a_region_code_never_becomes_a_wikipedia_host(web, model, monkeypatch):
    monkeypatch.setenv("SCOUT_WIKIPEDIA_URL", f"{web.url}/w/api.php")
    model.next("executor", ("", [call("wikipedia", query="Maren Sound array", region="wt-wt")]))
    await run(language="wt-wt")
    assert web.asked("/w/api.php")[0].query["srsearch"] == "Maren Sound array"


async def test_without_a_plan_the_goal_is_the_step(model):
    model.next("planner", "I cannot plan.")
    state = (await run()).state
    assert [step.question for step in state.steps_with("done")] == [state.request.goal]


async def test_a_step_searches_with_the_answer_that_it_waited_for(web, model):
    later = {"question": "What does it cost?", "queries": ["{1} price"], "needs": [1, 2, 7]}
    model.next("planner", {"steps": [STEPS[0], later]})
    model.next("executor", ("", [call("save_note", answer="Dr. Maren Sound", passages=["1.1"])]))
    mission = await run()
    order = [(type(e), e.step) for e in of(mission, ev.StepStarted | ev.StepFinished)]
    assert order == [(kind, n) for n in (1, 2) for kind in (ev.StepStarted, ev.StepFinished)]
    assert "Dr. Maren Sound price" in [seen.query["q"] for seen in web.asked("/search")]
    assert not model.bodies("replanner")


async def test_budgets_hold_against_a_model_that_never_stops(model, monkeypatch):
    monkeypatch.setenv("MAX_STEPS", "2")
    monkeypatch.setenv("MAX_ITERATIONS_PER_STEP", "2")

    def restless(body, exchange):
        return "", [*model.analyst.reply(body)[1], call("web_search", query="tidal yard jobs")]

    model.always.update(executor=restless, critic={"score": 1, "gaps": [GAP]})
    state = (await run()).state
    assert (len(state.steps), len(model.bodies("executor"))) == (2, 4)


async def test_a_server_without_tools_still_gives_a_report(model):
    def no_tools(body, exchange):
        return (
            refusal(400, "no tools")(body, exchange)
            if "tools" in body
            else model.analyst.reply(body)
        )

    model.analyst.questions = {
        "What does tidal power cost?": ["tidal auction price", "seals wildlife"]
    }
    model.always["executor"] = no_tools
    mission = await run()
    assert mission.state.status == "done" and "£172" in said(mission)


@pytest.mark.parametrize(
    "summary", ["", "".join(map(chr, range(0x4E00, 0x5100)))], ids=["empty", "unspaced"]
)
async def test_a_model_that_calls_nothing_gets_the_best_passages_as_notes(model, summary):
    model.always["executor"] = {"calls": [], "summary": summary}
    state = (await run()).state
    assert state.status == "done" and len(state.notes) > 2
    schema = model.bodies("executor")[-1]["response_format"]["json_schema"]["schema"]
    assert re.search(r'"passages": {"type": "array", "items": {"enum": \["\d', json.dumps(schema))


async def test_a_failing_critic_or_reflector_is_not_fatal(model):
    model.always.update(critic="Lovely.", reflector=refusal(400, "no"))
    state = (await run()).state
    assert (state.status, state.score, state.lessons) == ("done", None, ())


async def test_a_rate_limit_and_a_cut_stream_leave_the_report_whole(model):
    limited = refusal(429, "slow", "rate_limit_exceeded_error", {"Retry-After": "1"})
    model.next(
        "writer",
        limited,
        stream({"content": "Half a sen"}, {"content": "ten"}, finish=None, gap=0.15),
    )
    mission = await run()
    assert mission.state.status == "done" and len(of(mission, ev.Waiting)) == 2
    assert any("Half" in e.text for e in of(mission, ev.Drafted))
    assert "Half" not in mission.state.draft + said(mission)


@pytest.mark.parametrize("role", ["planner", "executor", "writer", "judge"])
async def test_no_credit_gives_a_partial_report_that_can_be_resumed(model, role):
    model.next(role, NO_CREDIT)
    mission = await run()
    assert mission.state.status == "partial" and "out of credit" in mission.state.report.notice
    assert_backed(mission.state, mission.journal.folder)
    state = (await resume(mission)).state
    assert (state.status, state.score, state.report.notice) == ("done", 8, "")
    assert len(state.steps_with("done")) == 3


async def test_the_time_limit_leaves_time_to_write(model):
    model.next("executor", stall)
    mission = await run(max_time=12)
    assert mission.state.status == "partial" and "time limit" in mission.state.reason
    assert mission.state.report.mode == "model" and mission.state.usage.seconds < 12


async def test_a_planner_that_outlasts_the_limit_still_leaves_a_digest(web, model):
    model.always["*"], web.search_delay = stall, 6
    state = (await run(max_time=10)).state
    assert (state.status, state.report.mode) == ("partial", "digest")


async def test_the_cost_limit_holds_and_a_report_is_delivered(model, monkeypatch):
    monkeypatch.setenv("SCOUT_PRICE_INPUT", "100")
    state = (await run(max_cost=0.6)).state
    assert state.status == "partial" and "cost limit" in state.reason
    assert state.report.claims and 0 < state.usage.cost <= 0.6


async def test_plan_review_holds_research_until_approval(model):
    def review(event, mission):
        if isinstance(event, ev.PlanProposed):
            assert not model.bodies("executor")
            first, second, _ = mission.state.steps_with("pending")
            added = Step(4, "What about the mainland cable?", origin="user")
            mission.approve([first, replace(second, question="What is the price?"), added])

    state = (await finish(start(review_plan=True), review)).state
    assert [step.id for step in state.steps_with("done")] == [1, 2, 4]
    assert state.steps[2].step.question == "What is the price?"


async def test_a_remark_on_the_plan_has_it_made_again(model):
    question = {"question": "Which isles?", "choices": ["Northern", "All"]}
    model.next("planner", {"steps": STEPS[:1], "questions": [question]})
    asked = []

    def review(event, mission):
        if isinstance(event, ev.PlanProposed) and event.questions:
            asked.extend(event.questions)
            mission.replan("All of them")
        elif isinstance(event, ev.PlanProposed):
            mission.approve(mission.state.steps_with("pending"))

    state = (await finish(start(review_plan=True), review)).state
    assert asked[0].choices == ("Northern", "All") and len(state.steps_with("done")) == 3
    assert "All of them" in model.prompts("planner")[1]


async def test_steering_reaches_the_replanner_and_a_step_can_be_skipped(model):
    model.always["executor"] = lambda b, x: (
        stall(b, x) if "question: What are" in text_of(b) else model.analyst.reply(b)
    )
    model.next(
        "replanner",
        {"decision": "revise", "steps": [{"question": "What about the mainland cable?"}]},
    )

    def steer(event, mission):
        if isinstance(event, ev.StepFinished) and event.step == 1:
            mission.steer("look at the cable")
            mission.skip(3)

    state = (await finish(start(), steer)).state
    assert "look at the cable" in model.prompts("replanner")[0]
    assert [e.status for e in state.steps.values()] == ["done", "done", "skipped", "done"]


async def test_a_stopped_mission_can_be_written_from_what_it_has(model):
    model.next("executor", stall)

    def stop(event, mission):
        if len(mission.state.steps_with("done")) == 2:
            mission.stop()

    stopped = await finish(start(), stop)
    noted = {note.step for note in stopped.state.notes.values()}
    assert stopped.state.status == "stopped" and len(noted) == 2
    assert noted == {step.id for step in stopped.state.steps_with("done")}
    again = type(stopped).resume(stopped.id, stopped.settings)
    again.wrap_up()
    state = await again.run()
    assert (state.status, state.report.mode, len(model.bodies("executor"))) == (
        "partial",
        "model",
        3,
    )


async def test_with_one_step_at_a_time_the_model_gets_one_call_at_a_time(web, model):
    busy, overlaps = threading.Lock(), []

    def slowly(body, exchange):
        overlaps.append(busy.locked())
        with busy:
            time.sleep(0.2)
        return model.analyst.reply(body)

    model.always.update(judge=slowly, critic=slowly, reflector=slowly)
    assert (await run(parallel=1)).state.status == "done"
    assert len(overlaps) > 2 and not any(overlaps)
