"""Everything a person sees: the command line and the full-screen app."""
