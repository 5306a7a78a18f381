import pytest

from scout_agent.errors import ModelError, UsageError
from scout_agent.llm.discovery import keys_in_environment, list_models, local_servers
from scout_agent.settings import Settings
from tests.rig import providers as rig
from tests.rig.web import Web


def test_keys_are_found_by_their_usual_names(monkeypatch):
    for name in ("GROQ_API_KEY", "BRAVE_API_KEY"):
        monkeypatch.setenv(name, "private")
    monkeypatch.setenv("OPENAI_API_KEY", "")
    found = keys_in_environment()
    assert found.providers == {"groq": "GROQ_API_KEY"}
    assert found.search == {"brave": "BRAVE_API_KEY"}


async def test_running_servers_are_found_with_their_chat_models_and_get_no_key(monkeypatch):
    monkeypatch.setenv("SCOUT_API_KEY", "private")
    with rig.AlwaysThinks() as ollama, rig.AlwaysThinks() as studio:
        ollama.models, studio.models = [], ["qwen", "text-embedding-small"]
        found = await local_servers(ollama.url, studio.url)
    assert [(s.title, s.provider, s.base_url, s.models) for s in found] == [
        ("Ollama", "ollama", ollama.url, ()),
        ("LM Studio", "generic", studio.url, ("qwen",)),
    ]
    assert "authorization" not in ollama.requests[0].headers


async def test_a_closed_port_and_another_program_are_not_model_servers():
    with rig.AlwaysThinks() as closed:
        pass
    with Web() as other:
        other.routes["/models"] = lambda seen, exchange: exchange.send("<p>A shop</p>")
        assert await local_servers(closed.url, other.url) == []
        with pytest.raises(ModelError, match="not a list of models"):
            await list_models(Settings.load(base_url=other.url))


async def test_a_providers_models_are_listed_with_its_key():
    with rig.Gemini() as server:
        server.models = ["models/flash"]
        assert await list_models(Settings.load(**server.settings)) == ["flash"]
        with pytest.raises(UsageError, match="API key not valid"):
            await list_models(Settings.load(**server.settings | {"api_key": "wrong"}))
