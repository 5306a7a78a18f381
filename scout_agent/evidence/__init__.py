"""Passages, support checks, citations and the report: pure functions and plain data."""
