"""What missions teach: lessons, findings and the reputation of sites."""

from scout_agent.memory.memory import Memory
from scout_agent.memory.records import Domain, Known, Lesson, Summary

__all__ = ["Domain", "Known", "Lesson", "Memory", "Summary"]
