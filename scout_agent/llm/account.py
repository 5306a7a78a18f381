"""What a failure means for the user: wait, mend a setting, or give the model up."""

from scout_agent.errors import ModelError, ScoutError, UsageError
from scout_agent.llm.refusal import Refusal
from scout_agent.pacing import LONGEST_WAIT, Transient
from scout_agent.settings import Settings

RATE_LIMIT_WAIT = 15  # seconds, where a 429 names none
LONGEST_REASON = 500


class BadGeneration(Transient):
    """The service is well, but threw away what the model wrote."""


class Account:
    """Once it has failed for good, every later call fails at once with the same error."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._answered: set[str] = set()  # models
        self._given_up = 0  # calls in a row that used up their tries
        self._fatal: ScoutError | None = None

    def check(self) -> None:
        if self._fatal:
            raise self._fatal

    def answered(self, model: str) -> None:
        self._answered.add(model)
        self._given_up = 0

    def gave_up(self, failure: Transient) -> ModelError:
        error = ModelError(f"The model failed: {failure.reason}.")
        if not isinstance(failure, BadGeneration):
            self._given_up += 1
            if self._given_up > 1 or not self._answered:
                self._fatal = error
        return error

    def raise_if_fatal(self, refusal: Refusal) -> None:
        """For a refusal that no other request would escape."""
        reason = self.reason(refusal)
        if refusal.is_no_credit:
            self._fatal = ModelError(f"The model account is out of credit ({reason}).")
        elif refusal.is_spent_for_the_day:
            self._fatal = ModelError(f"The model account has used its day's allowance ({reason}).")
        elif refusal.is_bad_key or (refusal.is_forbidden and not self._answered):
            hint = f"Check {self.settings.key_variable}, or pass --no-model for a digest of quotes."
            self._fatal = self._setup_error(f"The model key was refused ({reason}).", hint)
        self.check()

    def error_for(self, refusal: Refusal, model: str) -> Exception:
        reason, wait = self.reason(refusal), refusal.wait
        if refusal.is_bad_generation:
            return BadGeneration(reason)
        if refusal.status == 429 and wait is None:
            return Transient(reason, RATE_LIMIT_WAIT)
        if refusal.is_transient:
            return Transient(reason, wait and min(wait, LONGEST_WAIT))
        if model in self._answered:
            return ModelError(f"The server refused a request: {reason}.")
        variables = {
            self.settings.fast_model: "SCOUT_FAST_MODEL",
            self.settings.judge_model: "SCOUT_JUDGE_MODEL",
            self.settings.model_name: "SCOUT_MODEL",
        }
        hint = f"Check the model's name ({variables[model]}) and address (SCOUT_BASE_URL),"
        hint += " which most often ends in /v1."
        return self._setup_error(f"The server refused the request: {reason}.", hint)

    def _setup_error(self, message: str, hint: str) -> ScoutError:
        """A wrong setting ends a mission that has not begun; later, the work done is kept."""
        return ModelError(message, hint) if self._answered else UsageError(message, hint)

    def reason(self, refusal: Refusal) -> str:
        reason = self.settings.redact(str(refusal))
        if len(reason) > LONGEST_REASON:
            return f"{reason[:LONGEST_REASON]}…"
        return reason.rstrip(".")
