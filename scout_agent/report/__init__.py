"""A report and its evidence: plain data, and pure functions that parse and compose it."""
