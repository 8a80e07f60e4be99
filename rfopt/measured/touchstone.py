"""Touchstone 1 and 2: from the file's numbers to checked S-parameters and noise data."""

from pathlib import Path

import numpy as np

from rfopt.arrays import Array
from rfopt.errors import InputError
from rfopt.measured.measurement import Measurement, Noise, checked, impedance_of, reflection_of
from rfopt.measured.mixed_mode import mode_references, single_ended
from rfopt.measured.parameters import HERTZ, from_pairs, scattering
from rfopt.measured.signs import turns_back_at_axis, unsigned_error
from rfopt.measured.touchstone_text import ParsedFile, parse, require_numbers


@np.errstate(all="ignore")
def read_touchstone(path: Path, lines: list[str]) -> Measurement:
    file = parse(path, lines)
    options = file.options
    try:
        records = np.array(" ".join(file.records).split(), float).reshape(len(file.records), -1)
        noise = np.array(file.noise, float)
    except ValueError:
        require_numbers(path, file.rows)  # finds the line, at the cost of reading each number again
        raise
    f = records[:, 0] * HERTZ[options.unit]
    s = _matrices(file, from_pairs(path, options.format, records[:, 1::2], records[:, 2::2]))
    z0 = file.port_impedances if file.port_impedances is not None else np.tile(file.reference, (len(f), 1))
    if options.parameter != "s":
        references = mode_references(file.modes, z0) if file.modes else z0
        s = scattering(path, options.parameter, s, references if file.version_2 else None)
    if file.modes:
        s = single_ended(file.modes, s)
    if file.ports == 1 and s.imag.min() >= 0 and turns_back_at_axis(f, s[:, 0, 0]):
        raise unsigned_error(path.name)
    return checked(
        path.name,
        f,
        s,
        z0,
        wave_definition=file.wave_definition if options.parameter == "s" else "traveling",
        noise=_noise(file, noise, path),
        path=path,
        notes=tuple(file.notes),
    )


def _matrices(file: ParsedFile, entries: Array) -> Array:
    """Entries go row by row, except in a full two-port with the order 21_12."""
    ports = file.ports
    if file.matrix == "full":
        full = entries.reshape(-1, ports, ports)
        return full.transpose(0, 2, 1).copy() if ports == 2 and file.order == "21_12" else full
    rows, columns = np.tril_indices(ports) if file.matrix == "lower" else np.triu_indices(ports)
    symmetric = np.empty((len(entries), ports, ports), complex)
    symmetric[:, rows, columns] = symmetric[:, columns, rows] = entries
    return symmetric


def _noise(file: ParsedFile, rows: Array, path: Path) -> Noise | None:
    if not file.noise:
        return None
    f, least_db, magnitude, degrees, resistance = np.unique(rows, axis=0).T
    if not ((np.abs(least_db) < 100) & (magnitude >= 0) & (magnitude < 1) & (resistance >= 0)).all():
        raise InputError(
            f"{path.name} has rows of five numbers that are not noise parameters (frequency, Fmin in dB, "
            "magnitude and angle of the optimum reflection, Rn). Export it again."
        )
    # Noise data is against the option line's resistance, whatever [Reference] says. Version 2 has Rn in ohms.
    reference = file.options.reference[0].real
    optimum = reflection_of(impedance_of(from_pairs(path, "ma", magnitude, degrees), reference))
    ohms = resistance * (1 if file.version_2 else reference)
    return Noise(f * HERTZ[file.options.unit], 10 ** (least_db / 10), optimum, ohms)
