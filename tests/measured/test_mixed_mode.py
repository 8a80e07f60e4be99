"""Mixed-mode files and networks, against scikit-rf's conversions."""

from pathlib import Path

import numpy as np
import pytest
import skrf
from helpers import DATA, needs_data, read_network

import rfopt
from rfopt.measured.files import open_measurement

F = [1e9, 2e9]


def five_port():
    s = np.random.default_rng(0).normal(0, 0.2, (2, 5, 10)).view(complex)
    return skrf.Network(
        frequency=skrf.Frequency.from_f(F, unit="Hz"), s=s, z0=np.tile([50, 50, 75, 75, 30], (2, 1))
    )


def read(matrices, order, parameter="S", reference="50 50 75 75 30"):
    head = f"[Version] 2.0\n# Hz {parameter} RI\n[Number of Ports] 5\n[Reference] {reference}\n"
    rows = np.column_stack([F, np.ascontiguousarray(matrices).reshape(2, -1).view(float)])
    np.savetxt("a.ts", rows, header=f"{head}[Mixed-Mode Order] {order}\n[Network Data]", comments="")
    return open_measurement("a.ts", Path.cwd())


@pytest.mark.parametrize("parameter", "SZY")
def test_a_file_becomes_the_ports_that_it_numbers(parameter):
    mixed = five_port()
    mixed.se2gmm(2)
    file = read(getattr(mixed, parameter.lower()), "D4,2 D1, 5\n C2,4 C1,5 S3", parameter, "75 50 30 50 75")
    places = [3, 1, 0, 4, 2]
    assert file.s[:, places][:, :, places] == pytest.approx(five_port().s)
    assert file.reference.tolist() == [75, 50, 30, 50, 75]


@pytest.mark.parametrize(
    ("order", "cause"),
    [
        ("D1,2 D3,4 C1,2 S5", "does not fit"),
        ("D1,2 D3,4 C1,3 C2,4 S5", "does not fit"),
        ("D1,2 D3,4 C1,2 C3,4 S6", "does not fit"),
        ("D1,2 D3,4 C1,2 C3,4 S5 X", "does not fit"),
        ("D1,3 D2,4 C1,3 C2,4 S5", "differ in reference"),
    ],
)
def test_a_faulty_order_is_refused(order, cause):
    with pytest.raises(rfopt.InputError, match=cause):
        read(five_port().s, order)


@pytest.mark.parametrize("references", [None, np.tile([100.0, 90, 50, 20], (2, 1))])
def test_a_network_is_converted_with_a_note_and_left_as_it_was(references):
    mixed = five_port()
    mixed.se2gmm(2, references)
    file = open_measurement(mixed, Path.cwd())
    assert skrf.network.s2z(file.s, np.tile(file.reference, (2, 1))) == pytest.approx(five_port().z)
    assert "1 and 2; 3 and 4" in file.notes[0]
    assert "".join(mixed.port_modes) == "DDCCS"


@needs_data
def test_the_example_of_the_standard():
    path = DATA / "formats/spec/ex_16.ts"
    file, theirs = open_measurement(path, Path.cwd()), read_network(path)
    with pytest.raises(rfopt.InputError, match="Give its Touchstone file"):
        open_measurement(theirs, Path.cwd())
    theirs = theirs.subnetwork([1, 4, 2, 5, 3, 0])
    theirs.gmm2se(2, np.array([[75, 75, 0.01, 0.01]]))
    places = [1, 2, 5, 4, 3, 0]
    assert file.s[:, places][:, :, places] == pytest.approx(theirs.s)
