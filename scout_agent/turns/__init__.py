"""A thread is a line: what a turn asks for, and how it waits for its place."""
