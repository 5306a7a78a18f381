"""The six tools, and the registry that dispatches a model's calls to them."""
