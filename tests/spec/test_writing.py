"""A saved design reads back as the design that was checked."""

import pytest

import rfopt

COIL = {"L": "5 nH", "q_at": "1 GHz"}


def keys_of(result):
    values = vars(result.network[0].part)
    return {key: (value, getattr(value, "spread", 0)) for key, value in values.items()}


@pytest.mark.parametrize(
    ("parts", "part"),
    [
        ({"package": "0402"}, COIL | {"q": "50 +- 2"}),
        ({"package": "0402"}, {"L": "5 nH", "q": "50 +- 20"}),
        ({"L": {"q": "50 +- 20"}}, COIL | {"q": 50}),
        ({"package": "0402", "L": {"q": 10}}, COIL | {"q": "50 +- 20"}),
        ({"R": {"tolerance": "10%"}}, {"R": 10, "package": "0402", "tolerance": "1%"}),
    ],
)
def test_a_key_that_only_resembles_its_default_is_saved(parts, part):
    spec = {"load": "5-30j", "band": "1 GHz", "parts": parts, "network": [{"series": part}]}
    result = rfopt.check(spec, trials=20)
    assert keys_of(rfopt.check(result.save("out") / "design.yaml", trials=20)) == keys_of(result)


def test_what_the_package_gives_is_not_saved():
    spec = {"load": 50, "band": "1 GHz", "network": [{"series": {"L": "5 nH", "package": "0402"}}]}
    saved = (rfopt.check(spec, trials=20).save("out") / "design.yaml").read_text()
    assert "package" in saved
    assert "q_at" not in saved
