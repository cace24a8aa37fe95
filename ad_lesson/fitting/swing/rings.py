"""A ring that starts anew at each edge of a square wave. As a whole, it looks like a steady hum."""

import numpy as np

from .rhythm import Rhythm
from .samples import FEWEST_SAMPLES, Samples
from .short import short_rhythms
from .spectrum import Spectrum

MEANS = 2000  # in the record: enough to show each ring, and few enough to calm the noise
REACH = 3  # means, over which a slope is taken, since a jump may fall inside one
STEEP = 0.7  # of the steepest slope: each edge reaches this, and a ring soon falls below it
REGULAR = 0.75  # of the longest lull between edges: a square wave leaves a second one as long


def ring_between_edges(samples: Samples) -> Rhythm | None:
    """The one in the longest lull between steep slopes, if those come at regular times."""
    t, y = samples.means(samples.span / MEANS)
    slopes = abs(y[REACH:] - y[:-REACH])
    edges = np.flatnonzero(slopes > STEEP * slopes.max(initial=0))
    starts = t[edges[:-1] + REACH]
    ends = t[edges[1:]]
    lulls = ends - starts
    if np.sum(lulls > REGULAR * lulls.max(initial=0)) < 2:
        return None
    lull = samples.between(starts[lulls.argmax()], ends[lulls.argmax()])
    if len(lull.t) < 2 * FEWEST_SAMPLES or not lull.span:
        return None
    for peak in Spectrum(lull).peaks()[:1]:
        # The next edge comes up to a quarter of a cycle before the slope that it causes.
        calm = lull.between(-np.inf, lull.t[-1] - np.pi / 2 / peak)
        if len(calm.t) < FEWEST_SAMPLES:
            continue
        for ring in short_rhythms(calm, peak):
            if ring.is_sure and ring.fades:
                return ring._replace(end=calm.t[-1])
    return None
