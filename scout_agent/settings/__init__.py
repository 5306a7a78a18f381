"""Settings: an argument beats a variable, which beats `.env`, which beats the config file."""

from scout_agent.settings.layers import EMPTY_MEANS_OFF
from scout_agent.settings.providers import PROVIDERS, Provider
from scout_agent.settings.values import FIELDS, Settings, key_field, variable_for

__all__ = [
    "EMPTY_MEANS_OFF",
    "FIELDS",
    "PROVIDERS",
    "Provider",
    "Settings",
    "key_field",
    "variable_for",
]
