"""The colours of every diagram and plot. The hues are Okabe and Ito's colour-blind-safe set."""

BLUE = "#0072b2"
VERMILION = "#d55e00"
GREEN = "#009e73"
PURPLE = "#cc79a7"
ORANGE = "#e69f00"
SKY = "#56b4e9"
YELLOW = "#f0e442"

INK = "#22262b"
GREY = "#666e78"
FAINT = "#c3c8cf"
PAPER = "#f5f6f8"

POSITIVE, NEGATIVE = BLUE, VERMILION
#: For classes and curves, in the order to use them.
SERIES = (BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY, INK, YELLOW)


def tint(colour: str, share: float) -> str:
    """`colour` thinned with white: a share of 0 is white, and 1 is the colour itself."""
    channels = bytes.fromhex(colour[1:])
    return "#" + bytes(round(255 - share * (255 - channel)) for channel in channels).hex()
