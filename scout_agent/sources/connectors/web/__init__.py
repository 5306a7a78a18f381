"""The web search services, one a file, and Wikipedia."""
