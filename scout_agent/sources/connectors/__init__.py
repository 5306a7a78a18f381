"""Search and open: one module for each service."""
