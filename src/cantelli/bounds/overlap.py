"""A bracket on the worst-case Bayes error of many classes, which adds sets as they are needed."""

import itertools
import math

import numpy as np

from cantelli.bounds.risks import Risks
from cantelli.bounds.survey import Survey
from cantelli.model.arrays import Flags, Floats
from cantelli.model.labels import guessing_error
from cantelli.model.sets import membership
from cantelli.solvers.packing import Packing

_ENTRIES = 12_000_000  # in the atoms' blocks, of which a step holds about ten copies
_WORK, _OVERHEAD = 1.5e9, 4000  # for the sets of one size in a whole survey, and for each set
_FEW = 250  # unknowns, within which every set gets an atom from the start
_BEAM = 1000
# Before the gap is this narrow, the risks say little about which sets matter.
_TELLING = 0.3
# A set whose risks have this much to spare can do without an atom.
_IDLE = 0.08
# A bracket this narrow is beyond what the pairs' own certificates could add to.
_ROUGH = 0.01


class OverlapBracket:
    """``upper`` is what the best risks seem worth; `conclude` makes sure of it.

    Attributes
    ----------
    atoms : the members, points and weights that give ``lower``
    certificate : risks whose mean is ``proved``, or None if guessing is as good
    """

    def __init__(self, risks: Risks, tolerance: float) -> None:
        self._risks, self._tolerance = risks, tolerance
        count, size = len(risks.priors), len(risks.frame.axes) + 1
        self._room, self._most = max(_ENTRIES // size**2, count), int(_WORK / (size**3 + _OVERHEAD))
        self.lower, self.promise = 0.0, 1.0
        self.upper = self.proved = float(guessing_error(risks.priors))
        self.certificate: Floats | None = None
        self._unproved: Floats | None = None
        self.atoms = np.empty((0, count), bool), np.empty((0, size)), np.empty(0)
        self._packing: Packing | None = None
        self._members: Flags = self.atoms[0]
        self._once_dropped: set[bytes] = set()

        is_few = (2**count - count - 1) * size <= _FEW
        self._is_plain, self._is_surveyed = is_few and not risks.has_walls, False
        if is_few:
            every = np.array(list(itertools.product([False, True], repeat=count)))
            self._add(every[every.sum(axis=1) > 1], set())
        else:
            nearest = risks.nearest_pairs()[: min(self._room // 2, 15 * count)]
            pairs = membership(nearest, count)
            everyone = np.ones((int(count > 2), count), bool)
            self._add(np.vstack([pairs, everyone]), set())

    def step(self) -> None:
        if (packing := self._packing) is None:  # no supports meet, so their walls may be enough
            found = self._examine(self._risks.walls_alone(), is_whole=True)
            if not self._exchange(found):
                raise np.linalg.LinAlgError
            return
        before = packing.gap
        packing.step()
        self._keep_atoms(packing)
        # Where only the solver is left to gain, a survey can wait until it slows or nears its end.
        can_wait = self._is_plain and 2 * self._tolerance < packing.gap < before / 2
        self._is_surveyed = packing.gap < _TELLING and not can_wait
        self.promise = packing.gap if self._is_surveyed else 1.0
        if self._is_surveyed:
            found = self._examine(self._risks.of(packing, self._members))
            if self.upper - self.lower <= self._tolerance * self.upper:
                found = self._prove() or found
            if self.upper - self.lower > max(self._tolerance, packing.gap) * self.upper:
                self._exchange(found)

    def conclude(self) -> None:
        """Make sure of the best risks, and try those of the pairs if they may be better."""
        if self._packing and self._packing.gap < _TELLING and not self._is_surveyed:
            self._examine(self._risks.of(self._packing, self._members))
        self._prove()
        if self.upper - self.lower > max(_ROUGH, self._tolerance) * self.upper:
            pairs = self._risks.summed_pairs(self.proved)
            if pairs is not None:
                self._examine(pairs, is_whole=True)

    def _prove(self) -> Survey | None:
        """Survey the best risks in whole."""
        risks, self._unproved, seeming = self._unproved, None, self.upper
        self.upper = self.proved
        return None if risks is None or seeming >= self.proved else self._examine(risks, True)

    def _examine(self, risks: Floats, is_whole: bool = False) -> Survey:
        total = self._risks.total(risks)
        points = self._packing.atoms.points if self._packing else self.atoms[1]
        found = Survey(self._risks.sums(risks), self._risks.owed(risks, points))
        if is_whole:
            found.walk(
                beam=self._most, most=self._most, useful=self.proved / total if total else math.inf
            )
        else:
            found.walk(beam=min(_BEAM, self._most), most=self._most, useful=math.inf)
        if found.proved < 1e100 and total * found.proved < self.proved:
            self.proved, self.certificate = total * found.proved, risks * found.proved
        if not is_whole and total * found.seen < self.upper:
            self.upper, self._unproved = total * found.seen, risks
        self.upper = min(self.upper, self.proved)
        return found

    def _exchange(self, found: Survey) -> bool:
        """Take in other sets, if they fail by more than the solver has left to gain."""
        packing, old = self._packing, self._members
        known = set(map(bytes, old))
        shortfalls, failing = found.failing()
        is_new = np.array([bytes(row) not in known for row in failing], bool)
        worst = shortfalls[is_new].max(initial=0.0)
        if worst <= max(self._tolerance / 4, packing.gap if packing else 0.0):
            return False
        dropped: set[bytes] = set()
        if packing:
            # A set that was dropped and came back stays, so that this ends.
            members = packing.atoms.members
            idle = members[(packing.surplus > _IDLE + packing.gap) & (members.sum(axis=1) > 2)]
            dropped = set(map(bytes, idle)) - self._once_dropped
        left = len(old) - len(dropped)
        room = min(self._room - left, max(8 * old.shape[1], left // 2))
        if room > 0:
            self._add(failing[is_new][:room], dropped)
        return room > 0

    def _add(self, members: Flags, dropped: set[bytes]) -> None:
        """Sets whose supports don't meet get no atom, but still count as known."""
        self._members = np.vstack([self._members, members])
        if not len((atoms := self._risks.frame.atoms(members)).gains):
            return
        if self._packing:
            self._packing.exchange(_without(self._packing.atoms.members, dropped), atoms)
            self._members = self._members[_without(self._members, dropped)]
            self._once_dropped |= dropped
        else:
            self._packing = Packing(self._risks.maps, atoms)
        self._keep_atoms(self._packing)
        self.promise = 1.0

    def _keep_atoms(self, packing: Packing) -> None:
        atoms, weights = packing.atoms, packing.fitted
        if (value := float(atoms.gains @ weights)) > self.lower:
            self.lower, self.atoms = value, (atoms.members, atoms.points, weights)


def _without(members: Flags, sets: set[bytes]) -> Flags:
    return np.array([bytes(row) not in sets for row in members], bool)
