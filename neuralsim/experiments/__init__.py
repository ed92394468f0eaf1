"""Formal languages, word languages and sweeps."""
