"""A preset outlives the weights that it was made with."""

from pathlib import Path

import pytest

from benchmarks.looks_data import delta_e
from benchmarks.portable import frozen_results
from neuralpreset_app.formats.photo import read_photo

FROZEN = Path(__file__).parents[1] / "formats/frozen"


@pytest.mark.parametrize("kind", ["style", "table"])
def test_the_shipped_model_gives_the_look_that_an_earlier_one_gave(engine, kind):
    """`python -m benchmarks.portable --freeze` made the pictures, with a model trained apart."""
    earlier = read_photo(FROZEN / f"{kind}-by-an-earlier-model.png").pixels
    results = frozen_results(engine)
    assert delta_e(results[kind], earlier) <= 3 < delta_e(results["untouched"], earlier)
