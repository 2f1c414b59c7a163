"""What an audit keeps for its pictures: how far the true class's score leads each rival's."""

import numpy as np

from cantelli.model.arrays import Floats
from cantelli.model.drift import half_space_bound


class Leads:
    """From up to 5,000 held-out rows of each class and fold. Only two classes keep the values."""

    def __init__(self, classes: int) -> None:
        self._sums = np.zeros((3, classes, classes))
        # The sums are in units of the largest lead so far, in which any square fits a float.
        self._units = np.full((classes, classes), 1e-300)
        self._values: list[list[Floats]] = [[], []]

    def add(self, code: int, leads: Floats) -> None:
        """``leads`` has a column for each class, of which the rows' own is 0."""
        units = np.maximum(self._units[code], np.abs(leads).max(axis=0, initial=0.0))
        self._sums[:, code] *= (self._units[code] / units) ** np.arange(3)[:, None]
        self._units[code], scaled = units, leads / units
        counts, sums, squares = self._sums[:, code]
        counts += len(leads)
        sums += scaled.sum(axis=0)
        squares += np.einsum("ij,ij->j", scaled, scaled)
        if leads.shape[1] == 2:
            self._values[code].append(leads[:, 1 - code].copy())

    @property
    def rows(self) -> int:
        return int(self._sums[0, :, 0].sum())

    def margins(self, code: int) -> Floats:
        """How far the rows of one of two classes are on the right side of the cut."""
        return np.concatenate(self._values[code])

    @property
    def confusion(self) -> Floats:
        """The most often that each rival can beat each true class, given its lead's moments."""
        means, squares = self._sums[1:] / self._sums[0]
        margins = means / np.sqrt((squares - means**2).clip(1e-300))
        bounds: Floats = half_space_bound(margins) * ~np.eye(len(means), dtype=bool)
        return bounds
