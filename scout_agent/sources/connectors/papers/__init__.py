"""The scholarly indexes, one a file, and what they know together about each paper."""
