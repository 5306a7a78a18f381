"""Missions that start from another: a follow-up takes its sources, a refresh its plan."""

from dataclasses import replace

from scout_agent.journal import events as ev
from scout_agent.journal.files import MissionFolder
from scout_agent.journal.state import AgentState
from scout_agent.tools.desk import Desk


def inherit(folder: MissionFolder, desk: Desk) -> None:
    parent, _ = folder.load()
    if desk.request.kind == "refresh":
        _inherit_plan(parent, desk)
        return
    for number in sorted(parent.read):
        source, notes = parent.sources[number], parent.notes.values()
        if text := folder.source_text(number):
            if not desk.shelf.find(source.url):
                desk.shelf.adopt(source, text)
        # Of a mission from another machine, only the quotes are here.
        elif quotes := [q.text for note in notes for q in note.quotes if q.source == number]:
            desk.shelf.recollect(source, "\n\n".join(dict.fromkeys(quotes)))


def _inherit_plan(parent: AgentState, desk: Desk) -> None:
    """The same questions and queries, so that a difference comes from the sources."""
    for step in parent.steps_with("done", "failed"):
        needs = tuple(number for number in step.needs if number in desk.state.steps)
        origin = "replan" if step.origin == "critic" else step.origin
        desk.emit(ev.StepPlanned(replace(step, needs=needs, origin=origin, section=None)))
    if parent.outline:
        desk.emit(ev.Outlined(replace(parent.outline, sections=(), open_questions=())))
    if desk.state.steps:
        desk.emit(ev.PlanSettled())
