"""A mission's report as Markdown, JSON, HTML or PDF."""
