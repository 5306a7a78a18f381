"""Where text comes from: search providers, guarded fetch, extraction, local documents."""
