"""Stored missions, their threads, and search over them."""

from scout_agent.library.library import Library
from scout_agent.library.search import mentions
from scout_agent.library.threads import Thread
from scout_agent.memory import Summary

__all__ = ["Library", "Summary", "Thread", "mentions"]
