"""What a factor would gain with each shape at each knot, from one pass over the rows."""

import numpy as np
from scipy.sparse import csc_array

from ahb.models.gain import Gains
from ahb.models.terms import SHAPES

_SIDES = np.array([-1.0, 1.0])
# Each shape is a straight line on either side of its knot.
_SLOPES = {name: (1.0 * of(2 * _SIDES) - of(_SIDES)) / _SIDES for name, of in SHAPES.items()}
_LEVELS = {name: of(_SIDES) - _SLOPES[name] * _SIDES for name, of in SHAPES.items()}


def knot_gains(
    gains: Gains,
    x: np.ndarray,
    rows: np.ndarray,
    rest: np.ndarray,
    shapes: list[str],
    knots: np.ndarray,
) -> np.ndarray:
    """Shapes by knots, for the columns that are shape(x - knot) * rest in `rows` and 0 elsewhere.

    Between two knots every such column is straight, so all are sums of a level and a slope there.
    """
    edges = np.sort(knots)
    origins, spans = np.append(edges[0], edges), len(edges) + 1
    span = (x > edges[:, None]).sum(axis=0, dtype=np.uint8).astype(np.intp)
    sloped = rest * (x - origins[span])
    starts = np.zeros(len(gains.residuals) + 1, np.intp)
    starts[rows + 1] = 2
    values = np.stack([rest, sloped], axis=1, dtype=np.float32).ravel()
    places = np.stack([span, span + spans], axis=1).ravel()
    pieces = csc_array((values, places, starts.cumsum()), (2 * spans, len(starts) - 1))

    side = (np.arange(spans) > edges.searchsorted(knots)[:, None]).astype(int)
    slopes = np.array([_SLOPES[shape] for shape in shapes])[:, side]
    levels = np.array([_LEVELS[shape] for shape in shapes])[:, side]
    levels += slopes * (origins - knots[:, None])
    flat, mixed, steep = (np.bincount(span, v, spans) for v in (rest**2, rest * sloped, sloped**2))
    sizes = levels**2 @ flat + 2 * (levels * slopes) @ mixed + slopes**2 @ steep
    weights = np.concatenate([levels, slopes], axis=2).reshape(-1, 2 * spans)
    return gains.of_sums(pieces, weights, sizes.ravel()).reshape(sizes.shape)
