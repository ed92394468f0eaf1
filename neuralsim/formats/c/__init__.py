"""Exporting a network as C."""
