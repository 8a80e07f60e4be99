"""The copper of a microstrip ladder, read back from the DXF file."""

import json

import ezdxf
import numpy as np
import pytest

import rfopt

SUBSTRATE = {"er": 4.4, "height": "1 mm", "via_diameter": "0.4 mm"}


def line(width, length, **more):
    return {"microstrip": {"width": f"{width} mm", "length": f"{length} mm", **more}}


def stub(kind, width, length, **more):
    return {"shunt": {"stub": kind, "width": f"{width} mm", "length": f"{length} mm", **more}}


def checked(network):
    return rfopt.check({"load": 30, "band": "2..2.2 GHz", "substrate": SUBSTRATE, "network": network})


def drawing(network):
    document = ezdxf.readfile(checked(network).save("out", plots=False) / "layout.dxf")
    assert document.units == ezdxf.units.MM
    assert not document.audit().has_errors
    return document.modelspace()


def outlines(space):
    polylines = space.query("LWPOLYLINE")
    assert all(each.closed and each.dxf.layer == "COPPER" for each in polylines)
    return [np.array(each.get_points("xy")) for each in polylines]


def boxes(space):
    """Left, bottom, right and top."""
    return np.array([[*points.min(axis=0), *points.max(axis=0)] for points in outlines(space)])


def test_lengths_start_at_the_edges_of_a_tee():
    found = boxes(drawing([line(2, 10), stub("open", 1, 7), line(3, 5)]))
    expected = [[0, -1, 10, 1], [10, -1.5, 11, 1.5], [10, 1.5, 11, 8.5], [11, -1.5, 16, 1.5]]
    assert found == pytest.approx(np.array(expected))


def test_two_stubs_form_a_cross_and_a_short_ends_at_the_centre_of_its_via():
    space = drawing([line(2, 10), stub("open", 3, 7), stub("short", 0.5, 4)])
    expected = [[10, -1, 13, 1], [10, 1, 13, 8], [11.25, -5, 11.75, -1], [11.1, -5.4, 11.9, -4.6]]
    assert boxes(space)[1:] == pytest.approx(np.array(expected))
    (via,) = space.query("CIRCLE[layer=='VIAS']")
    assert [*via.dxf.center, via.dxf.radius] == pytest.approx([11.5, -5, 0, 0.2])


def test_a_stub_alone_stands_on_a_fifty_ohm_line():
    tee, _ = boxes(drawing([stub("open", 1, 7)]))
    assert tee[3] - tee[1] == pytest.approx(1.91, abs=0.02)


def test_a_radial_stub_is_a_sector_cut_at_its_throat():
    first, *arc, last = outlines(drawing([line(2, 10), stub("radial", 1, 6, angle=60)]))[-1]
    assert [*first, *last] == pytest.approx([11, 1, 10, 1])
    assert np.hypot(*(np.array(arc) - [10.5, 1 - 0.75**0.5]).T) == pytest.approx(7)
    assert arc[0][0] - arc[-1][0] == pytest.approx(7)


def test_other_parts_leave_labelled_gaps_and_marks():
    space = drawing([line(2, 10), {"series": {"C": "1 pF"}}, {"shunt": {"L": "9 nH"}}, line(2, 5)])
    assert boxes(space)[:, [0, 2]] == pytest.approx(np.array([[0, 10], [12, 17]]))
    texts = [text.dxf.text for text in space.query("TEXT")]
    assert {"C1", "L1", "source", "load"} <= set(texts)
    assert "not to scale" in texts[-1]


@pytest.mark.parametrize(
    ("network", "overlaps"),
    [
        ([stub("radial", 1, 6, angle=90), line(2, 4), stub("open", 1, 9)], 1),
        ([stub("radial", 1, 6, angle=90), line(2, 4.5), stub("open", 1, 9)], 0),
        ([line(2, 4), stub("open", 1, 5), stub("open", 1, 5), line(2, 4)], 0),
        ([stub("open", 1, 5)] * 3, 1),
    ],
)
def test_stubs_that_overlap_give_a_warning(network, overlaps):
    result = checked(network)
    assert sum("runs into" in warning for warning in result.warnings) == overlaps
    assert json.dumps(result.to_dict()).count("runs into") == overlaps


def test_names_stay_text_and_the_report_shows_the_drawing():
    names = [r"$\frac{$ 5 €", "%%d ^J", r"\U+0041"]
    folder = checked([line(2, 10, name=name) for name in names]).save("out")
    texts = {text.dxf.text for text in ezdxf.readfile(folder / "layout.dxf").modelspace().query("TEXT")}
    assert {names[0], "%%%%%%d ^ J", r"\U+005CU+0041"} <= texts
    assert (folder / "layout.png").is_file()
    assert "<h2>Layout</h2>" in (folder / "report.html").read_text(encoding="utf-8")


def test_a_ladder_with_no_microstrip_has_no_layout():
    folder = checked([{"line": {"z0": 40, "degrees": 90, "at": "2 GHz"}}]).save("out", plots=False)
    assert not list(folder.glob("layout.*"))
