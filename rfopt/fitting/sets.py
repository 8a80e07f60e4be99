"""Several data sets under one model, with some parameters shared."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from rfopt.arrays import Array
from rfopt.errors import InputError, quoted, suggestion
from rfopt.fitting.data import GROUP, Columns, Data
from rfopt.fitting.model import Model
from rfopt.fitting.result import Fit
from rfopt.fitting.settings import FitSettings, Given
from rfopt.fitting.solve import solve
from rfopt.parameters import Parameter


def joined_data(sets: Sequence[Data]) -> Data:
    first = sets[0]
    if any(list(own.x) != list(first.x) for own in sets):
        raise InputError("the data sets have different inputs. Give each the same columns.")
    x = {name: np.concatenate([own.x[name] for own in sets]) for name in first.x}
    x[GROUP] = np.repeat(np.arange(len(sets), dtype=float), list(map(len, sets)))
    weights = None if first.weights is None else np.concatenate([np.asarray(own.weights) for own in sets])
    names = [own.path.name if own.path else f"set {k}" for k, own in enumerate(sets, 1)]
    notes = tuple(note for own in sets for note in own.notes)
    return replace(
        first, x=x, y=np.concatenate([own.y for own in sets]), weights=weights, notes=notes, groups=names
    )


def joined_model(model: Model, shared: Sequence[str], alone: Sequence[Mapping[str, float]]) -> Model:
    """A parameter that is not shared is NAME_1, NAME_2 and so on. `alone` are each set's own best values."""
    for name in shared:
        if name not in model.names:
            raise InputError(f"the model has no parameter {quoted(name)}. {suggestion(name, model.names)}")
    by_set = [
        [name if name in shared else f"{name}_{k}" for name in model.names] for k in range(1, len(alone) + 1)
    ]
    starts = {
        own: values[name]
        for names, values in zip(by_set, alone, strict=True)
        for name, own in zip(model.names, names, strict=True)
    }
    starts |= {name: float(np.quantile([own[name] for own in alone], 0.5, method="lower")) for name in shared}
    places = [[list(starts).index(name) for name in names] for names in by_set]

    def evaluate(x: Columns, batch: Array) -> Array:
        rows = [np.flatnonzero(x[GROUP] == k) for k in range(len(alone))]
        pieces = [
            model({name: own[chosen] for name, own in x.items() if name != GROUP}, batch[columns, :, 0].T)
            for chosen, columns in zip(rows, places, strict=True)
            if len(chosen)
        ]
        return np.asarray(np.concatenate(pieces, axis=1)[:, np.argsort(np.concatenate(rows))])

    known = {name: Parameter(name, start, scale=1) for name, start in starts.items()}
    return Model(
        model.hypothesis,
        list(starts),
        evaluate,
        known,
        is_classifier=model.is_classifier,
        pointwise=model.pointwise,
    )


def solve_sets(
    models: Sequence[Model], sets: Sequence[Data], shared: Sequence[str], settings: FitSettings, given: Given
) -> Fit:
    """Each set is first fitted alone, for a start. A bound or a fixed value holds in every set."""
    alone = [
        solve(model, data, replace(settings, test=0.0), given).values
        for model, data in zip(models, sets, strict=True)
    ]
    model = joined_model(models[0], [*shared, *given.fixed], alone)
    by_set = {f"{name}_{k}": own for name, own in given.bounds.items() for k in range(1, len(sets) + 1)}
    bounds = {name: own for name, own in {**by_set, **given.bounds}.items() if name in model.names}
    return solve(model, joined_data(sets), settings, Given({}, bounds, given.fixed))
