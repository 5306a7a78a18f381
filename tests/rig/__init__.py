"""Loopback servers that stand in for the model, search and the web."""
