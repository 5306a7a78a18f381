"""A web page's main text."""
