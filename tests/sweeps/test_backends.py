import math
import warnings

import joblib
import pytest

import neuralsim as ns


def xor_sweep(**options):
    """Everything is local, as in a notebook, so workers can import none of it."""

    class Swish(ns.ActivationFunction):
        def __init__(self, beta):
            self.beta = beta

        def __call__(self, x):
            return x / (1 + math.exp(-self.beta * x))

    def xor(activation, seed):
        net = ns.NeuralNetwork.layered([2, 4, 1], activation, ns.SigmoidFunction(), seed=seed)
        with warnings.catch_warnings(action="error", category=ns.SlowActivationWarning):
            trainer = ns.BackPropagationTrainer(net)
            history = trainer.train([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0], epochs=50)
        return {"loss": history.loss[-1], "output": net([1, 0])[0]}

    grid = {"activation": [ns.TanhFunction(), Swish(1.0), Swish(3.0)]}
    return [run.measures for run in ns.sweep(xor, grid, seeds=2, **options).runs]


@pytest.fixture(scope="module")
def serial():
    measures = xor_sweep()
    assert len({each["loss"] for each in measures}) == 6
    return measures


def test_processes_give_the_serial_results(serial):
    assert xor_sweep(n_jobs=2) == serial


def test_threads_give_the_serial_results(serial):
    with joblib.parallel_config("threading", n_jobs=2):
        assert xor_sweep() == serial


def test_a_dask_cluster_gives_the_serial_results(serial, tmp_path):
    distributed = pytest.importorskip("distributed")
    cluster = distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        # The scheduler serves health checks even with no dashboard: take any free port.
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        local_directory=tmp_path,
    )
    with cluster, distributed.Client(cluster) as client, joblib.parallel_config("dask"):
        assert xor_sweep() == serial
        executed = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert sum(executed.values()) > 0
