"""Neurons, connections and the wiring that holds them."""
