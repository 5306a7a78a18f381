import pytest

from scout_agent.export.markdown import to_markdown
from tests.rig.analyst import call, passages_in, text_of
from tests.rig.model import refusal
from tests.rig.running import resume, run, said

SOUND = "Tidal stream projects cleared the 2026 auction at £172 per MWh [n1]."


@pytest.fixture
def write(web, model):
    """Runs a mission whose one note quotes the auction's prices, with the given draft."""

    def note(body, exchange):
        label = next(label for label, text in passages_in(text_of(body)) if "£172" in text)
        return "Done.", [call("save_note", claim="Tidal power is a bargain.", passages=[label])]

    async def write(draft):
        model.analyst.questions = {"What does tidal power cost?": ["tidal auction price"]}
        model.always.update(executor=note, writer=draft)
        return await run(depth="quick")

    return write


async def test_every_kind_of_fault_is_removed_and_listed(write, model):
    model.analyst.lies += ["do not rise", "Norway"]
    faults = [
        "The price was £127 per MWh [n1].",
        "Contracts run for 15 months [n1].",
        "Contracts do not rise with inflation [n1].",
        "Norway awarded the contracts [n1].",
        "Tidal power is loved by all.",
        "Seals approve [n9].",
        "Contracts are listed at https://made.up/list [n1].",
    ]
    mission = await write(" ".join([*faults, SOUND]))
    report = mission.state.report
    assert said(mission) == SOUND.replace(" [n1]", "") and len(report.removed) == len(faults)
    assert len(model.bodies("repairer")) == 1 and "made.up" not in to_markdown(report)


async def test_the_judge_sees_quotes_and_never_the_notes_wording(write, model):
    await write(SOUND)
    (prompt,) = model.prompts("judge")
    assert "down from £198" in prompt and "bargain" not in prompt


async def test_a_repair_is_checked_again(write, model):
    fixes = [
        {"n": 1, "text": "The price was £172 per MWh [n1]."},
        {"n": 2, "text": "Contracts last 16 years [n1]."},
    ]
    model.next("repairer", {"fixes": fixes})
    mission = await write("The price was £127 per MWh [n1]. Contracts last 20 years [n1].")
    assert said(mission) == "The price was £172 per MWh."
    assert [r.text for r in mission.state.report.removed] == ["Contracts last 20 years."]


async def test_what_remains_does_not_lean_on_what_was_removed(write):
    draft = f"{SOUND} Wind got £1 [n1]. It is indexed [n1]. However, contracts last 15 years [n1]."
    assert said(await write(draft)).endswith("per MWh. Contracts last 15 years.")


@pytest.mark.parametrize(
    "judge", [refusal(400, "no"), "All fine!", {"supported": list(range(1, 9))}]
)
async def test_without_a_working_judge_nothing_is_called_supported(write, model, judge):
    model.always["judge"] = judge
    report = (await write(f"{SOUND} Penguins adore the lovely weather in Oslo [n1].")).state.report
    assert [claim.verdict for claim in report.claims] == ["matched"]


async def test_a_table_keeps_only_what_was_checked(write):
    rows = [
        "| Year | Price | Term | Worth 950 million |\n|-|-|-|-|",
        "| 2026 | £172 [n1] | 16 years [n1] | not found |",
        "| 2019 | £172 [n1] | – | – |",
        "| Shut for fraud | not found | – | – |",
    ]
    markdown = to_markdown((await write("\n".join(rows))).state.report)
    assert (
        "| Term | — |\n| --- | --- | --- | --- |\n| 2026 | £172 [1] | — | not found |\n\n"
        in markdown
    )


async def test_text_that_cites_nothing_can_bring_no_figure_or_link(write, model):
    steps = [{"question": "What does tidal power cost?", "queries": ["tidal auction price"]}]
    headings = ["See www.made.up", "950 sources", "It makes 950 MW."]
    model.next("planner", {"steps": steps, "title": "Array shut for fraud", "headings": headings})
    model.next("critic", {"score": 8, "gaps": ["Why 950 MW?", "Who pays?"]})
    mission = await write(f"{SOUND} It cost 950 million [gap]. No wave price was found [gap].")
    markdown = to_markdown(mission.state.report)
    assert not any(
        words in markdown.partition("## Sources")[0] for words in ("950", "made.up", "fraud")
    )
    assert "No wave price was found." in markdown and "Who pays?" in markdown


async def test_the_fixed_headings_may_be_translated_and_nothing_else(write, model):
    steps = [{"question": "What does tidal power cost?", "queries": ["tidal auction price"]}]
    german = ["Offene Fragen", "Quellen", "Das bleibt offen."]
    for headings, shown in [(german, "Quellen"), (["Is tidal power costly?"] * 3, "Sources")]:
        model.next("planner", {"steps": steps, "headings": headings})
        assert (await write(SOUND)).state.report.sources_heading == shown


async def test_a_draft_that_claims_nothing_is_written_again_on_resume(write, model):
    mission = await write("Nothing was found [gap].")
    assert mission.state.status == "partial"
    model.always["writer"] = SOUND
    assert (await resume(mission)).state.status == "done"


async def test_when_nothing_passes_the_quotes_are_delivered_as_such(write):
    state = (await write("Tidal power is free.")).state
    assert (state.status, state.report.mode) == ("partial", "digest")
    assert "did not pass" in state.report.notice and "free" not in to_markdown(state.report)
