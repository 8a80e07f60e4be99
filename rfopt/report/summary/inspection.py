"""The summary of a file, and the document that `--json` prints."""

from collections.abc import Mapping
from typing import Any

from rfopt.analysis.device import Merits
from rfopt.analysis.inspection import Inspection, Spot
from rfopt.arrays import Array
from rfopt.measured.two_ports import has_calibration_gain, has_gain
from rfopt.report.exports.documents import FORMAT, finite_or_none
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
    if found.isolation is not None:
        columns["matched_isolation"] = found.isolation
    return _records(columns)


def _records(columns: Mapping[str, Array]) -> list[dict[str, Any]]:
    rows = zip(*columns.values(), strict=True)
    return [dict(zip(columns, map(finite_or_none, row), strict=True)) for row in rows]


def _potential(found: Inspection) -> Table | str:
    """At the middle of each band, or else at a few frequencies."""
    if found.potential is None:
        return ""
    every, middles = _potential_rows(found), [sum(band) / 2 for band in found.bands]
    chosen = [at for at in every if at["frequency"] in middles] or every[4::10]
    rows = [
        [
            engineering(at["frequency"], "Hz"),
            *(engineering(at[key], "Hz", 3) if at[key] else "" for key in ("two_parts", "limit")),
            "" if at.get("matched_isolation") is None else f"{at['matched_isolation']:.1f} dB",
        ]
        for at in chosen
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
    stability = {"frequency": merits.f, "mu": merits.mu, "k": merits.k}
    gains = {"gain": merits.gain, "max_gain": merits.most_gain, "min_noise_figure": merits.least_noise}
    return _records(stability | gains)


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
    by_distance = sorted(found.resonances, key=lambda r: min(abs(r.frequency - edge) for edge in edges))
    rows = [
        [
            engineering(r.frequency, "Hz"),
            r.kind,
            engineering(r.resistance, "ohm", 3),
            f"{r.q:.3g}" if r.q else "",
            engineering(r.bandwidth, "Hz", 3) if r.bandwidth else "",
        ]
        for r in found.resonances
        if r in by_distance[:MOST_LISTED]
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

    file = found.file
    resonance_keys = ("frequency", "kind", "resistance", "q", "bandwidth")
    document = {
        "format": FORMAT,
        "ports": file.ports,
        "points": len(file.f),
        "frequency_range": list(file.span),
        "reference": file.reference.tolist(),
        "best": spot(found.best),
        "resonances": [{key: getattr(r, key) for key in resonance_keys} for r in found.resonances],
    }
    if worst := found.worst:
        document |= {"return_loss": worst.return_loss, "worst_at": worst.frequency}
        document["in_band"] = list(map(spot, found.spots))
    if found.potential:
        document["potential"] = {"return_loss": found.potential.return_loss, "at": _potential_rows(found)}
    if found.spot_merits:
        document["two_port"] = _merit_rows(found.spot_merits)
    return document | limit_document(found.limit) | {"warnings": list(found.warnings)}
