"""A mission's report as a file to hand on: one module a format, listed in `files.FORMATS`."""
