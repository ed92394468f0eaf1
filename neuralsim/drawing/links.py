"""Which links are drawn, and how they look."""

import numpy as np

from neuralsim.drawing import palette
from neuralsim.drawing.plans import Arrangement
from neuralsim.drawing.scene import BUNDLE, Scene
from neuralsim.drawing.text import readable
from neuralsim.neurons.bases import DISTANCES
from neuralsim.neurons.tables import Floats, Indices
from neuralsim.neurons.wiring import Wiring

MOST_LINKS = {"columns": 500, "dot": 500, "ring": 160, "rows": 1000, "springs": 160}
FEW_LINKS, MANY_LINKS = 30, 300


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


def choose_links(wiring: Wiring, scene: Scene, arrangement: Arrangement) -> Indices:
    """All bundles, and as many connections as the arrangement can take: the centre's first."""
    most, is_bundle = MOST_LINKS[arrangement], scene.slot == BUNDLE
    if (~is_bundle).sum() <= most:
        return np.arange(len(scene.slot))
    is_central = scene.is_central
    if arrangement == "springs":  # In a tangle, fewer lines tell more.
        most = min(most, 2 * most // 5 + int(is_central.sum()))
    elif arrangement == "ring" and scene.centre is not None:
        most = max(most // 2, int(is_central.sum()))
    order = np.lexsort((-link_strengths(wiring, scene), ~is_central, ~is_bundle))
    return np.sort(order[: is_bundle.sum() + most])


def links_note(wiring: Wiring, scene: Scene, links: Indices) -> str:
    is_real = scene.slot != BUNDLE
    share = f"{is_real[links].sum():,} of {is_real.sum():,} connections"
    where = "" if is_real.all() else " outside the boxes"
    which = "the strongest"
    if scene.centre is not None:
        name = readable(wiring.name_of(scene.vertices[scene.centre].slots[0]))
        is_all_central = scene.is_central[links[is_real[links]]].all()
        where = where or " among them"
        which = f"those of {name}" + ("" if is_all_central else ", then the strongest")
    return f"{share}{where} are shown: {which}."


def link_looks(
    weight: float | None, strength: float, count: int, is_aside: bool = False
) -> dict[str, str]:
    """For one of `count` links; a bundle has no weight.

    In a crowd the weak ones fade, and more so those aside from the neuron in question.
    """
    if weight is None:
        return {"color": palette.FAINT, "penwidth": "0.8"}
    crowd = float(np.interp(count, [FEW_LINKS, MANY_LINKS], [0, 1]))
    fading = 0.75 if is_aside else crowd * (0.7 - 0.55 * strength)
    opacity = round(255 * (1 - fading))
    width = (0.6 + 2 * strength) * (1 - 0.4 * crowd)
    colour = sign_colour(weight) + (f"{opacity:02x}" if fading else "")
    return {"color": colour, "penwidth": f"{width:.2f}"}


def sign_colour(weight: float) -> str:
    return palette.POSITIVE if weight > 0 else palette.NEGATIVE if weight < 0 else palette.GREY
