"""Where variables come from, and how far each place is trusted."""

import io
import json
from collections.abc import Collection, Mapping
from pathlib import Path

import platformdirs
from dotenv import dotenv_values

from scout_agent.errors import UsageError

EMPTY_MEANS_OFF = [
    f"SCOUT_{name}_URL"
    for name in ("WIKIPEDIA", "OPENALEX", "ARXIV", "EUROPEPMC", "CROSSREF", "ARCHIVE")
]
TAKEN_FROM_ANY_DOTENV = "SARVAM_API_KEY"

Variables = dict[str, str]


def folder(home: str | Path | None, kind: str) -> Path:
    """The folder for "config", "data" or "cache"."""
    if home:
        root = Path(home).expanduser().absolute()
        return root / "cache" if kind == "cache" else root
    path: Path = getattr(platformdirs, f"user_{kind}_path")("scout", appauthor=False)
    return path


class Layers:
    """Reads the variables called `names`; `warnings` then say what was passed over."""

    def __init__(self, names: Collection[str], keys_sent_to: Mapping[str, Collection[str]]) -> None:
        self.names, self._keys_sent_to = names, keys_sent_to
        self.warnings: list[str] = []
        self.is_home_from_dotenv = False

    def beneath(self, given: Variables) -> Variables:
        """`given`, with what `.env` and the config file add to it."""
        local = self._dotenv()
        home = given.get("SCOUT_HOME") or local.get("SCOUT_HOME")
        config_file = folder(home, "config") / "config.env"
        config = self._usable(_read(config_file), config_file)
        self.is_home_from_dotenv = "SCOUT_HOME" in local and "SCOUT_HOME" not in given
        if self.is_home_from_dotenv:  # a file that .env points at is trusted no more than .env is
            config, local = {}, config | local
        if local.get("SCOUT_BROWSER", "off").lower() != "off":
            del local["SCOUT_BROWSER"]
            self.warnings.append("SCOUT_BROWSER is not used from .env, as it names a program.")
        return self._without_stray_keys(config | local | given, local, given)

    def known(self, values: Mapping[str, str]) -> Variables:
        """An empty value counts as unset, except where empty means off."""
        ours = {name: value.strip() for name, value in values.items() if name in self.names}
        return {name: value for name, value in ours.items() if value or name in EMPTY_MEANS_OFF}

    def _dotenv(self) -> Variables:
        """The working folder's `.env` may be another project's, so it must name Scout to count."""
        file = Path(".env")
        values = _read(file)
        if any(name.startswith("SCOUT_") and name in self.names for name in values):
            return self._usable(values, file)
        if passed_over := [name for name in self.known(values) if name != TAKEN_FROM_ANY_DOTENV]:
            self.warnings.append(
                f"Not used from .env: {', '.join(passed_over)}. It sets no SCOUT_ name, so it may"
                " be another project's. If it is Scout's, add the line SCOUT_REASONING=on."
            )
        return self._usable({TAKEN_FROM_ANY_DOTENV: values.get(TAKEN_FROM_ANY_DOTENV, "")}, file)

    def _usable(self, values: Variables, file: Path) -> Variables:
        for name, value in values.items():
            if name in self.names and "\ufffd" in value:
                raise UsageError(f"{name} in {file} cannot be read.", "Save the file as UTF-8.")
            if name.startswith("SCOUT_") and name not in self.names:
                self.warnings.append(f"{name} in {file} is not a setting.")
        return self.known(values)

    def _without_stray_keys(
        self, values: Variables, local: Variables, given: Variables
    ) -> Variables:
        """An address from `.env` is never given a key from elsewhere."""
        for address, keys in self._keys_sent_to.items():
            if address in given or address not in local:
                continue
            for key in keys:
                if key in values and values[key] != local.get(key):
                    del values[key]
                    reason = f"{address} is from .env, and the key is not"
                    self.warnings.append(f"{key} is not used: {reason}.")
        return values


def _read(file: Path) -> Variables:
    try:
        saved = file.read_bytes() if file.is_file() else b""
    except OSError as error:
        raise UsageError(f"Cannot read {file}: {error.strerror}.") from None
    text = io.StringIO(saved.decode(json.detect_encoding(saved), "replace"), newline=None)
    # No interpolation: `${OTHER_KEY}` would pair a key from elsewhere with this file's address.
    values = dotenv_values(stream=text, interpolate=False)
    return {name: value for name, value in values.items() if value is not None}
