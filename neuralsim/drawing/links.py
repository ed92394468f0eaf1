"""Which links are drawn, and how they look."""

import numpy as np

from neuralsim.drawing import palette
from neuralsim.drawing.layout import Arrangement
from neuralsim.drawing.scene import BUNDLE, Scene
from neuralsim.drawing.text import readable
from neuralsim.neurons.bases import DISTANCES
from neuralsim.neurons.tables import Floats, Indices
from neuralsim.neurons.wiring import Wiring

MOST_LINKS = {"columns": 500, "dot": 500, "ring": 160, "rows": 60}
MOST_LINKS_A_VERTEX_IN_ROWS = 1.5  # Chains and the like stay readable at any length.
MOST_SOLID_LINKS = 50


def link_strengths(wiring: Wiring, scene: Scene) -> Floats:
    """Each weight's size as a share of the largest. A centre's coordinates are a kind apart."""
    real = (scene.slot != BUNDLE).nonzero()[0]
    slots, table = scene.slot[real], wiring.connections
    sizes = np.abs(table.weight[slots], dtype=float)
    codes = [basis.code for basis in DISTANCES]
    is_coordinate = np.isin(wiring.neurons.basis[table.target[slots]], codes)
    strengths = np.ones(len(scene.slot))
    for kind in (is_coordinate, ~is_coordinate):
        strengths[real[kind]] = sizes[kind] / (sizes[kind].max(initial=0) or 1)
    return strengths


def choose_links(
    wiring: Wiring, scene: Scene, arrangement: Arrangement, strengths: Floats
) -> tuple[Indices, list[str]]:
    """As many as the arrangement can take, and a note if that is not all."""
    most, total = MOST_LINKS[arrangement], len(strengths)
    is_thin = arrangement == "rows" and total <= MOST_LINKS_A_VERTEX_IN_ROWS * len(scene.vertices)
    if total <= most or is_thin:
        return np.arange(total), []

    is_central = (scene.source == scene.centre) | (scene.target == scene.centre)
    if scene.centre is not None and arrangement == "ring":
        most = max(int(is_central.sum()), most // 2)
    links = np.sort(np.lexsort((-strengths, ~is_central))[:most])
    is_real = scene.slot != BUNDLE
    share = f"{is_real[links].sum():,} of {is_real.sum():,} connections among these neurons"
    which = "the strongest"
    if scene.centre is not None:
        name = readable(wiring.name_of(scene.vertices[scene.centre].slots[0]))
        which = f"those of {name}" + ("" if is_central[links].all() else ", then the strongest")
    return links, [f"{share} are shown: {which}."]


def link_looks(weight: float | None, strength: float, count: int) -> dict[str, str]:
    """For one of `count` links; a bundle has no weight. In a crowd the weak ones fade."""
    if weight is None:
        return {"color": palette.FAINT, "penwidth": "0.8"}
    if count <= MOST_SOLID_LINKS:
        return {"color": sign_colour(weight), "penwidth": f"{0.6 + 2.4 * strength:.2f}"}
    opacity = round(255 * (0.3 + 0.55 * strength))
    colour = f"{sign_colour(weight)}{opacity:02x}"
    return {"color": colour, "penwidth": f"{0.3 + 1.5 * strength:.2f}"}


def sign_colour(weight: float) -> str:
    return palette.POSITIVE if weight > 0 else palette.NEGATIVE if weight < 0 else palette.GREY
