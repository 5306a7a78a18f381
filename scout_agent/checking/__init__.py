"""Nothing is published in Scout's words until it has been checked here."""
