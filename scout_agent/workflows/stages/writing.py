"""From notes to a draft, judged as it streams."""

from collections.abc import Callable

from scout_agent.checking.drafts import draft_of
from scout_agent.errors import ModelError
from scout_agent.journal import events as ev
from scout_agent.journal.state import AgentState
from scout_agent.report.draft import statements_of
from scout_agent.report.labels import tag_for
from scout_agent.roles import writer
from scout_agent.roles.material import all_notes
from scout_agent.roles.prompting import language_of
from scout_agent.text.language import is_in
from scout_agent.text.sentences import sentence_spans
from scout_agent.text.wording import count
from scout_agent.tools.notes import keep
from scout_agent.workflows.stages.run import Run


async def write(run: Run) -> None:
    """Without a Writer there is no draft, and the notes are given as quotes."""
    state, journal = run.state, run.journal
    if not run.model or _has_draft(state):
        return
    journal.enter("write")
    keep_message(run)
    material, words = all_notes(state), 0 if state.turn else run.scale.words
    try:
        await writer.write(state, run.model, material, words, watcher(run))
        if not _is_in_its_language(state):
            remark = f"Your last answer was in another language. Write in {language_of(state)}."
            await writer.write(state, run.model, material, words, watcher(run), remark)
    except ModelError as error:
        journal.emit(ev.Drafted(_whole_sentences(state.draft), restart=True))
        journal.emit(ev.DraftEnded(str(error)))
        return
    journal.emit(ev.DraftEnded())
    if not _is_in_its_language(state):
        journal.notice("The model did not write in the language asked for.", changes_answer=True)
    if material.left_out:
        text = f"The model's window had no room for {count(material.left_out, 'note')}."
        journal.notice(text, changes_answer=True)


async def check(run: Run) -> None:
    if run.model:
        await run.checker.check(draft_of(run.state))
        # An edit that was undone may have left new cells under an old header.
        await run.checker.check(draft_of(run.state))


def keep_message(run: Run) -> None:
    """A figure that the user has typed can then be cited as theirs."""
    message = run.state.request.goal
    if any(map(str.isdecimal, message)) and not run.state.request.is_challenge:
        source = run.searcher.store.add_message(message, run.state.id)
        keep(run.journal, 0, [run.searcher.store.whole(source.id)])


def watcher(run: Run) -> Callable[[str], None]:
    """Given a draft's text so far, it journals what is new in it and has that judged."""
    told = ""

    def watch(text: str) -> None:
        nonlocal told
        if not text or text == told:
            return
        if told and text.startswith(told):
            run.journal.emit(ev.Drafted(text[len(told) :]))
        else:
            run.journal.emit(ev.Drafted(text, restart=True))
        told = text
        run.checker.follow(text)

    return watch


def _has_draft(state: AgentState) -> bool:
    """A resumed mission keeps a whole draft, unless nothing in it proved to be backed."""
    if not state.draft_ending or state.draft_ending.failure or state.is_draft_outdated:
        return False
    statements = statements_of(draft_of(state))
    return any(
        s.verdict == "unchecked" or (s.verdict == "supported" and s.quotes) for s in statements
    )


def _is_in_its_language(state: AgentState) -> bool:
    asked = (state.turn and state.turn.language) or state.request.language or state.language
    prose = (s.text for s in statements_of(draft_of(state)) if s.kind != "code")
    return is_in(" ".join(prose), tag_for(asked, state.request.goal) or asked)


def _whole_sentences(text: str) -> str:
    """A cut-off reply, less its last sentence or the block of code that it ends in."""
    if text.count("```") % 2:
        return text.rpartition("```")[0]
    spans = sentence_spans(text)
    return text[: spans[-1][0]] if spans else ""
