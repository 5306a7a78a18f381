import pytest

from scout_agent import research
from tests.rig.analyst import call, passages_in, text_of


@pytest.fixture
def write(web, model):
    """Runs a mission with the given draft. Its note n1 is on the auction, and n2 on seals."""

    def note(body, exchange):
        passages = passages_in(text_of(body))
        model.analyst.read(text for _, text in passages)  # so that it knows the judge's controls
        labels = [next(n for n, text in passages if w in text) for w in ("£172", "no collisions")]
        return "", [call("save_note", passages=labels)]

    def write(draft, goal="What is the auction price?", **options):
        queries = ["tidal auction price", "seals sonar collisions"]
        model.always["planner"] = {"steps": [{"question": "What of tides?", "queries": queries}]}
        model.always.update(executor=note, writer=draft)
        return research(goal, **{"depth": "quick", "use_memory": False} | options)

    return write
