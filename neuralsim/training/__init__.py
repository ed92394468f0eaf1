"""Trainers, losses, optimizers and the history of a run."""
