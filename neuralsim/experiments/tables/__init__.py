"""From a table to a scored network in one call, and from that network to answers."""

from neuralsim.experiments.tables.answers import predict_table, read_like_training
from neuralsim.experiments.tables.fitting import TableResult, train_table

__all__ = ["TableResult", "predict_table", "read_like_training", "train_table"]
