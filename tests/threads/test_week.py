import pytest

from tests.threads.parrot import Parrot
from tests.threads.week import Week


@pytest.fixture
def week(web, model, mongo_uri, tmp_path):
    """Gives the week of a seed, whose log is shown if the test fails."""
    model.analyst, weeks = Parrot(), []
    model.thoughts = lambda body: f"Weighing up {model.analyst.seen_in(body)}."
    yield lambda seed: weeks.append(Week(seed, tmp_path, mongo_uri, web)) or weeks[-1]
    print(*weeks[-1].log, dict(weeks[-1].done), sep="\n")


async def test_private_stays_private_and_a_thread_loses_nothing(week, web, model):
    lived = week(111)
    assert await lived.live(days=7) == {}
    assert model.analyst.copies and web.asked("/search") and any(t.marks for t in lived.threads)


async def test_a_plan_that_saw_documents_is_not_searched_for_once_the_web_is_added(week):
    lived = week(1)
    assert await lived.play("run_on_documents", "add_web", "refresh") == {}
    assert lived.done["refresh done"]
