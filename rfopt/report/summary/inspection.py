"""What there is to say about a file, as facts and as the document that `--json` prints."""

import math
from typing import Any

from rfopt.analysis.device import Merits
from rfopt.analysis.inspection import Inspection, Spot
from rfopt.measured.two_ports import has_calibration_gain, has_gain
from rfopt.report.exports.documents import FORMAT
from rfopt.report.summary.facts import Facts, Table, counted
from rfopt.report.summary.limit import bands_text, limit_document, limit_lines
from rfopt.units import engineering, engineering_impedance, engineering_range

MOST_LISTED = 12


def inspection_facts(found: Inspection) -> Facts:
    file = found.file
    reference = ", ".join(dict.fromkeys(f"{z:g}" for z in file.reference))
    heading = (
        f"{file.name}: {file.ports}-port, {counted(len(file.f), 'point')}, "
        f"{engineering_range(*file.span, 'Hz')}, reference {reference} ohm"
    )
    port = f" of port {found.load.port}" if file.ports > 1 else ""
    blocks: list[Table | str] = [
        _resonances(found),
        Table("In the band", ["frequency", "impedance", "return loss"], list(map(_spot_row, found.spots))),
        f"Best return loss{port} in the file, against 50 ohm: {_spot_text(found.best)}.",
        f"Worst over {bands_text(found.bands)}: {_spot_text(found.worst)}." if found.worst else "",
        _potential(found),
        *_two_port(found),
        *limit_lines(found.limit),
        "" if found.bands or found.merits else "Give a band to see the best match that physics allows there.",
    ]
    return Facts(heading, None, {"File": blocks}, found.warnings)


def _potential_rows(found: Inspection) -> list[dict[str, Any]]:
    if found.potential is None:
        return []
    columns = {
        "frequency": found.potential.f,
        "two_parts": found.potential.two_parts,
        "limit": found.potential.limit,
    }
    columns |= {} if found.isolation is None else {"matched_isolation": found.isolation}
    return [
        {key: None if math.isnan(value) else float(value) for key, value in zip(columns, row, strict=True)}
        for row in zip(*columns.values(), strict=True)
    ]


def _potential(found: Inspection) -> Table | str:
    """At the middle of each band, or else at a few frequencies."""
    if found.potential is None:
        return ""
    every, middles = _potential_rows(found), [sum(band) / 2 for band in found.bands]
    rows = [
        [
            engineering(at["frequency"], "Hz"),
            *(engineering(at[key], "Hz", 3) if at[key] else "" for key in ("two_parts", "limit")),
            "" if at.get("matched_isolation") is None else f"{at['matched_isolation']:.1f} dB",
        ]
        for at in [at for at in every if at["frequency"] in middles] or every[4::10]
    ]
    columns = [
        "centre",
        f"{found.potential.return_loss:g} dB bandwidth, two ideal parts",
        "Bode-Fano estimate",
    ]
    return Table(
        "Bandwidth potential", [*columns, "isolation, all matched"], [row for row in rows if any(row[1:])]
    )


def _two_port(found: Inspection) -> list[Table | str]:
    if found.merits is None or found.spot_merits is None:
        return []
    rows = [
        [
            engineering(at["frequency"], "Hz", 6),
            f"{at['gain']:.2f} dB",
            f"{at['mu']:.3f}",
            f"{at['k']:.3f}",
            f"{at['max_gain']:.2f} dB ({'available' if at['mu'] > 1 else 'stable'})",
            "" if at["min_noise_figure"] is None else f"{at['min_noise_figure']:.2f} dB",
        ]
        for at in _merit_rows(found.spot_merits)
    ]
    table = Table(
        "As a two-port", ["frequency", "|S21|^2", "mu", "K", "maximum gain", "minimum noise figure"], rows
    )
    if has_calibration_gain(found.file):
        return [table, "It shows slight gain, likely a calibration error. These figures have that taken out."]
    if not has_gain(found.file):
        return [table, "It is passive."]
    least, at = found.merits.mu.min(), engineering(found.merits.f[found.merits.mu.argmin()], "Hz")
    verdict = "It is unconditionally stable in the file's range" if least > 1 else "It can oscillate"
    return [table, f"{verdict}: the least mu is {least:.3f}, at {at}."]


def _merit_rows(merits: Merits) -> list[dict[str, Any]]:
    keys = ("frequency", "mu", "k", "gain", "max_gain", "min_noise_figure")
    return [
        {key: None if math.isnan(value) else float(value) for key, value in zip(keys, row, strict=True)}
        for row in zip(*vars(merits).values(), strict=True)
    ]


def _spot_row(spot: Spot) -> list[str]:
    return [
        engineering(spot.frequency, "Hz", 6),
        engineering_impedance(spot.impedance),
        f"{spot.return_loss:.2f} dB",
    ]


def _spot_text(spot: Spot) -> str:
    return f"{spot.return_loss:.2f} dB at {engineering(spot.frequency, 'Hz', 5)}"


def _resonances(found: Inspection) -> Table:
    """Those nearest the bands, if there are too many to list."""
    edges = [edge for band in found.bands for edge in band] or [0.0]
    nearest = sorted(found.resonances, key=lambda r: min(abs(r.frequency - edge) for edge in edges))[
        :MOST_LISTED
    ]
    rows = [
        [
            engineering(r.frequency, "Hz"),
            r.kind,
            engineering(r.resistance, "ohm", 3),
            f"{r.q:.3g}" if r.q else "",
            engineering(r.bandwidth, "Hz", 3) if r.bandwidth else "",
        ]
        for r in found.resonances
        if r in nearest
    ]
    if more := len(found.resonances) - len(rows):
        rows.append([f"and {more} more", "", "", "", ""])
    return Table("Resonances", ["resonance", "kind", "resistance", "Q", "bandwidth (VSWR 2)"], rows)


def inspection_document(found: Inspection) -> dict[str, Any]:
    def spot(at: Spot) -> dict[str, Any]:
        return {
            "frequency": at.frequency,
            "impedance": [at.impedance.real, at.impedance.imag],
            "return_loss": at.return_loss,
        }

    file, worst = found.file, found.worst
    in_band = (
        {
            "return_loss": worst.return_loss,
            "worst_at": worst.frequency,
            "in_band": list(map(spot, found.spots)),
        }
        if worst
        else {}
    )
    return {
        "format": FORMAT,
        "ports": file.ports,
        "points": len(file.f),
        "frequency_range": list(file.span),
        "reference": file.reference.tolist(),
        "best": spot(found.best),
        "resonances": [
            {
                "frequency": r.frequency,
                "kind": r.kind,
                "resistance": r.resistance,
                "q": r.q,
                "bandwidth": r.bandwidth,
            }
            for r in found.resonances
        ],
        **in_band,
        **(
            {"potential": {"return_loss": found.potential.return_loss, "at": _potential_rows(found)}}
            if found.potential
            else {}
        ),
        **({"two_port": _merit_rows(found.spot_merits)} if found.spot_merits else {}),
        **limit_document(found.limit),
        "warnings": list(found.warnings),
    }
