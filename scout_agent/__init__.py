"""Scout's agent: a question in, a cited report out."""
