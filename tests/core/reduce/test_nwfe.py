import numpy as np
from scipy.linalg import eigh

from hyperpursuit.core.reduce.nwfe import nonparametric_features


def plain_scatter(pixels, others):
    gaps = []
    for pixel in pixels:
        rest = [other for other in others if not np.array_equal(other, pixel)]
        weights = [1 / np.linalg.norm(pixel - other) for other in rest]
        gaps.append(pixel - np.average(rest, axis=0, weights=weights))
    weights = [1 / np.linalg.norm(gap) for gap in gaps]
    return np.average([np.outer(gap, gap) for gap in gaps], axis=0, weights=weights)


def test_equals_the_definition_written_as_loops():
    rng = np.random.default_rng(0)
    classes = [rng.normal(size=(15, 4)) @ rng.normal(size=(4, 4)) + shift for shift in range(3)]
    scale = np.sqrt(np.mean([pixels.var(axis=0, ddof=1) for pixels in classes], axis=0))
    scatters = np.array([[plain_scatter(a / scale, b / scale) for b in classes] for a in classes])
    within = np.trace(scatters)
    values, vectors = eigh(scatters.sum((0, 1)) - within, (within + np.diag(np.diag(within))) / 2)

    projection, found = nonparametric_features(np.vstack(classes), np.repeat(range(3), 15))
    np.testing.assert_allclose(found, values[::-1])
    ratios = projection.matrix * scale[:, None] / vectors[:, ::-1]
    np.testing.assert_allclose(ratios, np.broadcast_to(ratios[0], (4, 4)))
