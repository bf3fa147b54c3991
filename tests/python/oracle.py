"""The pipeline stages in SciPy and float64. Each is a pair: its text, and a function."""

import numpy as np
from scipy import ndimage

MODES = {
    "mirror": "mirror",
    "reflect": "reflect",
    "nearest": "nearest",
    "wrap": "wrap",
    "zero": "constant",
}


def noise(shape, dtype=np.uint8, seed=0):
    high = 65536 if dtype == np.uint16 else 256
    return np.random.default_rng(seed).uniform(0, high, shape).astype(dtype)


def _text(values):
    return ";".join(",".join(map(str, row)) for row in np.atleast_2d(values))


def _stencil(text, border, on_plane):
    def on_image(image):
        planes = np.moveaxis(np.atleast_3d(image), 2, 0)
        results = [on_plane(plane, MODES[border]) for plane in planes]
        return np.stack(results, axis=2).reshape(image.shape)

    return f"{text} border={border}", on_image


def dense(name, kernel, border="mirror"):
    function = getattr(ndimage, name)
    return _stencil(
        f"{name} kernel={_text(kernel)}", border, lambda p, mode: function(p, kernel, mode=mode)
    )


def separable(x, y, border="mirror"):
    return _stencil(
        f"separable x={_text(x)} y={_text(y)}",
        border,
        lambda p, mode: ndimage.correlate(p, np.outer(y, x), mode=mode),
    )


def gaussian(sigma, size=None, border="mirror"):
    return _stencil(
        f"gaussian sigma={sigma}" + (f" size={size}" if size else ""),
        border,
        lambda p, mode: ndimage.gaussian_filter(p, sigma, mode=mode, radius=size and size // 2),
    )


def box(size, border="mirror"):
    return _stencil(
        f"box size={size}", border, lambda p, mode: ndimage.uniform_filter(p, size, mode=mode)
    )


def sobel(axis=None, border="mirror"):
    def on_plane(plane, mode):
        y, x = (ndimage.sobel(plane, along, mode=mode) for along in (0, 1))
        return {"x": x, "y": y, None: np.hypot(x, y)}[axis]

    return _stencil("sobel" + (f" axis={axis}" if axis else ""), border, on_plane)


def mix(weights):
    return f"mix weights={_text(weights)}", lambda image: np.atleast_3d(image) @ weights


def gray():
    return "gray", lambda image: image @ [0.299, 0.587, 0.114] if image.ndim == 3 else image


def threshold(value, high=None):
    text = f"threshold value={value}" + ("" if high is None else f" high={high}")
    return text, lambda image: np.where(image < value, 0, image if high is None else high)


def scale(factor, offset):
    return f"scale factor={factor} offset={offset}", lambda image: factor * image + offset


def absolute():
    return "abs", np.abs


def chain(*stages):
    def on_image(image):
        for _, function in stages:
            image = function(np.asarray(image, np.float64))
        return image

    return " | ".join(text for text, _ in stages), on_image


EDGES = chain(gray(), gaussian(1.5), sobel())


def assert_matches(actual, exact, input_range=255):
    """`actual` is `exact` after f32 arithmetic, rounding and saturation."""
    assert actual.shape == exact.shape
    slack = 1e-5 * max(input_range, np.abs(exact).max(initial=0))
    if actual.dtype.kind == "u":
        exact = np.clip(exact, 0, np.iinfo(actual.dtype).max)
        slack += 0.5
    np.testing.assert_allclose(actual, exact, rtol=0, atol=slack)
