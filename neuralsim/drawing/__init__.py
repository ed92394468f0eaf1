"""Diagrams and plots, from wiring and plain data."""
