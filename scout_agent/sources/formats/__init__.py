"""Bytes to a document: one module for each format."""
