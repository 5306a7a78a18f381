"""Tables as people keep them: loaded, described and queried."""
