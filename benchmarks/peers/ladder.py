"""An L-C ladder in hand-written NumPy or in scikit-rf, tuned by SLSQP minimax on log values."""

from dataclasses import dataclass

import numpy as np
import skrf
from scipy.optimize import minimize

# A ladder is a list of arms: "sL", "sC", "pL", "pC" (series or shunt), and the resonators "sT" and "pT".


@dataclass
class Job:
    """`ranges` and `loss` go by "L" and "C". A part's loss may hold q, esr, esl and cp."""

    f: np.ndarray
    source: np.ndarray
    load: np.ndarray
    ranges: dict
    loss: dict

    def __post_init__(self):
        jw = 2j * np.pi * self.f
        self.jw = jw
        self.unit = {
            kind: ideal + abs(ideal) / self.loss[kind].get("q", np.inf)
            for kind, ideal in (("L", jw), ("C", 1 / jw))
        }
        self.available = 4 * self.source.real * self.load.real
        self.media = skrf.media.DefinedGammaZ0(skrf.Frequency.from_f(self.f, unit="Hz"), z0=50)

    def part(self, kind, value):
        loss, z = self.loss[kind], self.unit[kind] * (value if kind == "L" else 1 / value)
        z = z + loss["esr"] if "esr" in loss else z
        z = z + self.jw * loss["esl"] if "esl" in loss else z
        return 1 / (1 / z + self.jw * loss["cp"]) if "cp" in loss else z

    def impedances(self, ladder, values):
        values = iter(values)
        for place, kind in ladder:
            if kind == "T":
                inductor, capacitor = self.part("L", next(values)), self.part("C", next(values))
                yield inductor + capacitor if place == "p" else inductor * capacitor / (inductor + capacitor)
            else:
                yield self.part(kind, next(values))

    def gain_by_numpy(self, ladder, values):
        """In dB. `values` may be a batch, as (parts, candidates, 1)."""
        v, i = self.load, 1
        for (place, _), z in zip(ladder[::-1], list(self.impedances(ladder, values))[::-1], strict=True):
            v, i = (v + z * i, i) if place == "s" else (v, i + v / z)
        return 10 * np.log10(self.available / np.abs(v + self.source * i) ** 2)

    def gain_by_scikit_rf(self, ladder, values):
        make = {"s": self.media.resistor, "p": self.media.shunt_resistor}
        arms = [make[place](z) for (place, _), z in zip(ladder, self.impedances(ladder, values), strict=True)]
        return self.gain_between_ends(skrf.network.cascade_list(arms).s)

    def gain_between_ends(self, s, log10=np.log10):
        near, far = ((z - 50) / (z + 50) for z in (self.source, self.load))
        loop = (1 - s[:, 0, 0] * near) * (1 - s[:, 1, 1] * far) - s[:, 0, 1] * s[:, 1, 0] * near * far
        return 10 * log10((1 - abs(near) ** 2) * (1 - abs(far) ** 2) * abs(s[:, 1, 0] / loop) ** 2)


def kinds_of(ladder):
    return "".join("LC" if kind == "T" else kind for _, kind in ladder)


def random_start(job, ladder, random):
    w, z = 2 * np.pi * job.f.mean(), np.abs(job.source).mean()
    bounds = np.log([job.ranges[kind] for kind in kinds_of(ladder)])
    usual = np.log([z / w if kind == "L" else 1 / (z * w) for kind in kinds_of(ladder)])
    return np.clip(usual + random.normal(0, 1.3, len(usual)), *bounds.T), bounds


def tune_once(job, ladder, gain, random, slopes=None):
    """From one random start; gives the worst gain in dB. `slopes` is the gain's Jacobian in log values."""
    start, bounds = random_start(job, ladder, random)
    up = np.eye(len(start) + 1)[-1]
    above = {"type": "ineq", "fun": lambda x: gain(ladder, np.exp(x[:-1])) - x[-1]}
    if slopes:
        above["jac"] = lambda x: np.column_stack([slopes(x[:-1]), -np.ones(len(job.f))])
    found = minimize(
        lambda x: -x[-1],
        np.append(start, gain(ladder, np.exp(start)).min()),
        jac=lambda x: -up,
        method="SLSQP",
        bounds=[*bounds, (None, None)],
        constraints=above,
        options={"maxiter": 150, "ftol": 1e-7},
    )
    return float(gain(ladder, np.exp(np.clip(found.x[:-1], *bounds.T))).min())


def every_ladder(most_parts, so_far=()):
    """Each distinct one once: neighbours of one place come in a fixed order."""
    for arm in ("sL", "sC", "sT", "pL", "pC", "pT"):
        last = so_far[-1] if so_far else "  "
        in_order = arm[0] != last[0] or "LCT".index(arm[1]) > "LCT".index(last[1]) or arm[1] == "T"
        if in_order and len(kinds_of((*so_far, arm))) <= most_parts:
            yield (*so_far, arm)
            yield from every_ladder(most_parts, (*so_far, arm))


def search(job, most_parts, starts=8):
    random = np.random.default_rng(0)
    return max(
        tune_once(job, ladder, job.gain_by_numpy, random)
        for ladder in every_ladder(most_parts)
        for _ in range(starts)
    )
