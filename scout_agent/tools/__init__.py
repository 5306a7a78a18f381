"""The Executor's tools, and the dispatch of a model's calls to them."""
