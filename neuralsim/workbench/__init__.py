"""Wire, step and train a network in the browser.

Each view has a bench, which holds a tab's work and knows nothing of NiceGUI, and a view, which
shows the bench's snapshots. Benches run in background threads, one action at a time.
"""

from importlib.util import find_spec
from typing import TYPE_CHECKING

from neuralsim.errors import MissingExtraError

if TYPE_CHECKING:
    from neuralsim.networks.network import NeuralNetwork


def serve(
    net: "NeuralNetwork | None" = None, *, port: int | None = None, browser: bool = True
) -> None:
    """Serve the workbench on 127.0.0.1 until Ctrl-C. Each tab starts with a copy of `net`.

    Without a `port` it takes 8080, or any free one if that is taken.
    """
    if find_spec("nicegui") is None:
        raise MissingExtraError("the workbench needs NiceGUI", extra="workbench")
    from neuralsim.workbench import server

    server.run(net, port, browser)
