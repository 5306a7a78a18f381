import re
import stat
from pathlib import Path

import pytest

from scout_agent.errors import UsageError
from scout_agent.settings import FIELDS, PROVIDERS, Settings

ROOT = Path(__file__).parents[1]


def test_argument_beats_variable_beats_dotenv_beats_config(monkeypatch):
    Settings.load().save(model="config")
    assert Settings.load().model == "config"
    Path(".env").write_text("SCOUT_MODEL=dotenv")
    assert Settings.load().model == "dotenv"
    monkeypatch.setenv("SCOUT_MODEL", "variable")
    assert Settings.load().model == "variable"
    assert Settings.load(model="argument").model == "argument"


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbfSARVAM_API_KEY=sk-one\r\nMONGODB_URI=\r\nSCOUT_RPM=4\r\n",
        b"export SARVAM_API_KEY='sk-one'\nSCOUT_RPM = \"4\"  # a few\nSCOUT_PROVIDER=\n",
        "SARVAM_API_KEY=sk-one\r\nSCOUT_RPM=4\r\n".encode("utf-16"),
        "# clé\r\nSARVAM_API_KEY=sk-one \r\nSCOUT_RPM=4".encode("cp1252"),
    ],
)
def test_a_hand_edited_dotenv_reads_like_a_clean_one(saved):
    Path(".env").write_text("SARVAM_API_KEY=sk-one\nSCOUT_RPM=4\n")
    clean = Settings.load()
    Path(".env").write_bytes(saved)
    assert Settings.load() == clean and clean.rpm == 4


@pytest.mark.parametrize("theirs", ["", "SCOUT_MONITOR=true\nSARVAM_MODEL=other\n"])
def test_another_projects_dotenv_gives_only_its_sarvam_key(theirs):
    lines = "SARVAM_API_KEY=sk-one\nMONGODB_URI=mongodb://theirs\nMAX_STEPS=999\n"
    Path(".env").write_text(theirs + lines)
    settings = Settings.load()
    assert settings.model_key.get_secret_value() == "sk-one" and not settings.mongodb_uri
    (warning,) = settings.warnings
    assert "MONGODB_URI, MAX_STEPS" in warning and "theirs" not in warning


def test_a_filled_in_example_is_scouts_own():
    example = (ROOT / ".env.example").read_text("utf-8")
    Path(".env").write_text(example + "MAX_STEPS=40\n")
    settings = Settings.load()
    assert settings.max_steps == 40 and settings.model_name == "sarvam-105b"
    assert settings.warnings == ()


def test_a_mistyped_name_is_pointed_out():
    Path(".env").write_text("SCOUT_RPM=4\nSCOUT_MODLE=large")
    assert Settings.load().warnings == ("SCOUT_MODLE in .env is not a setting.",)


def test_a_providers_address_brings_its_preset():
    assert Settings.load(base_url="https://api.deepseek.com/v1").preset.title == "DeepSeek"
    assert Settings.load(base_url="https://api.deepseek.com.example").preset.key_variable == ""


@pytest.mark.parametrize("line", ["", "SCOUT_API_KEY=${SCOUT_API_KEY}"])
def test_an_address_from_dotenv_gets_no_key_from_elsewhere(monkeypatch, line):
    monkeypatch.setenv("SCOUT_API_KEY", "mine")
    Path(".env").write_text(f"SCOUT_BASE_URL=http://127.0.0.1:9\n{line}")
    settings = Settings.load()
    assert "mine" not in settings.model_key.get_secret_value() and settings.warnings


def test_no_key_but_a_providers_own_goes_to_an_address_from_dotenv(monkeypatch):
    own = {provider.key_variable for provider in PROVIDERS.values()} - {"SCOUT_API_KEY"}
    keys = [name for name in FIELDS if name.endswith("_KEY") and name not in own]
    addresses = [name for name in FIELDS if name.endswith("_URL")]
    for name in keys:
        monkeypatch.setenv(name, "mine")
    for name in addresses:
        monkeypatch.delenv(name, raising=False)
    Path(".env").write_text("\n".join(f"{name}=http://127.0.0.1:9" for name in addresses))
    settings = Settings.load()
    assert "BRAVE_API_KEY" in keys
    assert [name for name in keys if getattr(settings, FIELDS[name])] == []


def test_a_home_from_dotenv_cannot_redirect_a_key_either(monkeypatch):
    monkeypatch.delenv("SCOUT_HOME")
    monkeypatch.setenv("SCOUT_API_KEY", "mine")
    Path(".env").write_text("SCOUT_HOME=.")
    Path("config.env").write_text("SCOUT_BASE_URL=http://127.0.0.1:9")
    assert not Settings.load().model_key


def test_a_providers_key_goes_to_its_own_host_only():
    assert Settings.load(sarvam_api_key="own").model_key.get_secret_value() == "own"
    for address in ("http://api.sarvam.ai/v1", "https://api.sarvam.ai.example/v1"):
        assert not Settings.load(
            sarvam_api_key="own", provider="sarvam", base_url=address
        ).model_key


def test_secrets_stay_out_of_repr_and_messages():
    settings = Settings.load(api_key="sk-one", mongodb_uri="mongodb://me:hunter2@host/db")
    assert not re.search("sk-one|hunter2", repr(settings) + settings.redact("sk-one hunter2"))


def test_the_config_file_is_private():
    settings = Settings.load()
    settings.save(sarvam_api_key="sk-one")
    assert stat.S_IMODE(settings.config_file.stat().st_mode) == 0o600


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("MAX_STEPS", "many"),
        ("SCOUT_SEARCH", "bing"),
        ("SCOUT_PROVIDER", "mistral"),
        ("SCOUT_BASE_URL", "host:80"),
        ("SCOUT_BASE_URL", "http://127.0.0.1:80a"),
        ("SCOUT_API_KEY", "sk one"),
    ],
)
def test_a_bad_setting_is_named_and_not_echoed(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(UsageError, match=name) as raised:
        Settings.load()
    assert value not in str(raised.value)


def test_the_manual_names_every_setting():
    manual = "".join(page.read_text("utf-8") for page in (ROOT / "docs").glob("*.md"))
    assert [name for name in FIELDS if not re.search(rf"\b{name}\b", manual)] == []
