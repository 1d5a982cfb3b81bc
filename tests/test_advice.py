import pytest

from nearplane.learning.curve import advise


@pytest.mark.parametrize(
    ("is_flat", "unmeasured", "stop"), [(True, 0, True), (True, 2, False), (False, 0, False)]
)
def test_stopping_is_advised_only_once_every_label_is_measured(is_flat, unmeasured, stop):
    advice = advise(is_flat, unmeasured)
    assert advice.stop == stop
    assert ("2 more" in advice.message) == bool(unmeasured)
