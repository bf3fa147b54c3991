import heddle
import numpy as np
import pytest


def test_explain_predicts_and_computes_nothing():
    image = np.ones((300, 400), np.float32)
    out = np.zeros_like(image)
    placement = heddle.explain(heddle.filter, image, "gaussian sigma=2", device="auto", out=out)
    assert (placement.op, placement.chosen) == ("filter", ["cpu"])
    assert placement.predictions[0].total > 0
    assert "chosen: cpu" in str(placement)
    assert not out.any()
    assert heddle.explain(heddle.sum, image).op == "sum"
    assert heddle.explain(heddle.sort, image[0], device="cpu").op == "sort"


def test_calls_run_again_after_a_failed_explain():
    with pytest.raises(heddle.InputError):
        heddle.explain(heddle.gemm, np.ones((2, 3)), np.ones((2, 3)))
    with pytest.raises(TypeError, match="one call"):
        heddle.explain(lambda: None)
    assert heddle.sum(np.ones(5), device="all") == 5
