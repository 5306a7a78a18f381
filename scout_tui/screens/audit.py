"""Anyone's report, checked against what it cites, to read with the same popovers as Scout's own."""

import asyncio
from importlib import import_module
from pathlib import Path
from typing import ClassVar

from textual.binding import Binding, BindingType

from scout_agent.errors import ScoutError
from scout_agent.journal import events as ev
from scout_agent.journal.request import MissionRequest
from scout_agent.journal.state import AgentState
from scout_tui import terminal
from scout_tui.look import BAD, BLANK, MUTED, dotted, ink
from scout_tui.screens.export import ExportDialog
from scout_tui.screens.reading import ReadingScreen
from scout_tui.widgets.bars import TitleBar
from scout_tui.widgets.document import report_pieces
from scout_tui.widgets.marks import Records
from scout_tui.widgets.sidebar import check_rows, notice_rows, tally
from scout_tui.wording import lines_for


class AuditScreen(ReadingScreen):
    ABOUT = "Each mark opens onto the closest words in the cited source, and says why it failed."
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("f", "fault", "Next fault", tooltip="The next statement that has not passed"),
        Binding("e", "export", "Export", tooltip="Save the audit as a file"),
    ]

    def __init__(self, file: Path) -> None:
        super().__init__()
        self.file = file

    def on_mount(self) -> None:
        settings = self.app.settings
        judge = settings.model_for("judge") if settings.has_model else "no model"
        self.query_one(TitleBar).show(ink(f"Verify {self.file.name}"), ink(judge))
        self.document.retitle(ink("Audit"))
        self._say(f"Reading the sources that {self.file.name} cites, and checking it…", MUTED)
        self.run_worker(self._verify())

    def _say(self, text: str, style: str) -> None:
        self.document.empty = ink((text, style))
        self.document.show([])

    def _tell(self, event: ev.Event) -> None:
        for line in lines_for(event, AgentState()):
            self.call_later(self.flash, line.text)

    async def _verify(self) -> None:
        terminal.allow_workers()
        await asyncio.to_thread(import_module, "scout_agent.workflows.verify")
        from scout_agent.workflows.verify import verify

        settings = self.app.settings
        try:
            audit = await verify(self.file, settings, settings.has_model, self._tell)
        except ScoutError as error:
            self._say(settings.redact(str(error)), BAD)
            return
        report = audit.report
        pieces = list(report_pieces(report, Records(audit.sources, text_of=audit.texts.get)))
        pieces[0].signpost = BLANK  # an audit has no answer to lead to
        notices = [ev.Noticed(text) for text in audit.notices]
        self.show_page(pieces)
        self.show_beside(report, pieces, [*check_rows(report), *notice_rows(notices, report)])
        self.document.retitle(dotted("Audit", tally(report)))
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action not in ("fault", "export") or self.report is not None

    def action_fault(self) -> None:
        marks = self.document.marks
        after = marks.index(self.document.lit) + 1 if self.document.lit in marks else 0
        for mark in marks[after:] + marks[:after]:
            if mark.statement.verdict != "supported":
                self.cite(mark)
                return
        self.flash("Every statement has passed.")

    def action_export(self) -> None:
        # Named as its document, the file that was checked cannot be written over.
        request = MissionRequest(f"Audit of {self.file.stem}", docs=(str(self.file),))
        state = AgentState(request=request, report=self.report, status="done")
        self.app.push_screen(ExportDialog({"the audit": state}))
