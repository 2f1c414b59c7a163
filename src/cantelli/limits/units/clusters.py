"""The independent unit of each row of a table.

Each step joins the units of the one before: groups, then exact copies, near copies, and blocks of
consecutive units. The last two look only at each unit's first row in a class, so dependence that
an earlier step explains is not found again.
"""

from typing import NamedTuple

import numpy as np

from cantelli.limits.units import near_copies, runs
from cantelli.limits.units.copies import components, find_copies, fingerprints
from cantelli.model.arrays import Floats, Integers
from cantelli.model.errors import InputError
from cantelli.model.table import ArrayTable, Block, Keys, Table, read

OVERRIDE = "--independent (independent=True) takes each row as a draw of its own."
# Rounding alone ties about half this share of a million float32 scores. So few copies would hardly
# move a limit, and only a user's model could learn them by heart from one column.
_TIES_OF_ONE_COLUMN = 0.02


class Clusters(NamedTuple):
    """The class and the unit of each row, and what joined them.

    Attributes
    ----------
    owners : units are numbered from 0, and blocks in their order
    members : the units before any were joined into blocks: the subjects, as far as they are known
    groups : how many were given, or 0
    copies, near_copies : how many rows repeat another, and how many units were joined to another
    blocks : how many there are, or 0 if the order shows no dependence
    """

    codes: Integers
    owners: Integers
    members: Integers
    groups: int = 0
    copies: int = 0
    near_copies: int = 0
    blocks: int = 0

    @property
    def findings(self) -> list[str]:
        """The dependence that the rows themselves showed."""
        found = []
        if self.copies:
            found.append(f"Copied rows ({self.copies}) count as one with their original.")
        if self.near_copies:
            found.append(
                f"Near copies ({self.near_copies}), as one subject's rows are, were grouped with "
                "the rows that they resemble."
            )
        if self.blocks:
            found.append(
                "Neighbouring rows are alike, as in a time series or in batches, so each class was "
                f"cut into {self.blocks} blocks of consecutive rows."
            )
        return found

    def notes(self, treatment: str) -> tuple[str, ...]:
        """One note, if any rows belong together. ``treatment`` says what is done about it."""
        if self.groups:  # which independent rows would contradict
            sentences = [f"The rows come in {self.groups} groups.", *self.findings, treatment]
        elif self.findings:
            sentences = [*self.findings, treatment, OVERRIDE]
        else:
            return ()
        return (" ".join(filter(None, sentences)),)


def find_clusters(table: Table, seen: Table | None = None) -> Clusters:
    """Exact copies are sought in ``seen``, if that is how a model sees the same rows."""
    if table.independent:
        codes = np.concatenate([block.codes for block in table.blocks()])
        return Clusters(codes, np.arange(len(codes)), np.arange(len(codes)))
    codes, prints, keys = _survey(seen or table)
    owners = np.arange(len(codes))
    if keys is not None:
        # By first row, so that a file and the same rows in Python are dealt alike.
        _, firsts, places, _ = np.unique_all(keys)
        owners = np.argsort(np.argsort(firsts))[places]
    groups = 0 if keys is None else _count(owners)

    is_one_score = seen is None and len(table.features) == 1
    copies = find_copies(seen or table, prints, _TIES_OF_ONE_COLUMN if is_one_score else 0.0)
    owners = distinct = _joined(owners, copies)
    is_short = _count(owners) <= near_copies.MOST_SEARCHED
    firsts = _first_rows(owners, codes)
    columns = near_copies.fine_columns(next(read(table)).rows)
    if is_short:
        links = near_copies.find_near_copies(_gathered(table, firsts, columns), codes[firsts])
        owners = _joined(owners, firsts[links])
        firsts = _first_rows(owners, codes) if links.size else firsts
    near = _count(distinct) - _count(owners)

    blocks = _blocks_needed(table, firsts, codes[firsts])
    if not blocks and not is_short:
        some = np.random.default_rng(0).random(len(firsts)) * len(firsts) < near_copies.SAMPLED
        near_copies.refuse_near_copies(_gathered(table, firsts[some], columns), codes[firsts[some]])
    units = _blocks_of(owners, codes, blocks) if blocks else owners
    return Clusters(codes, units, owners, groups, copies.shape[1], near, blocks)


def clusters_of(
    rows: Floats, codes: Integers, groups: Integers | Keys | None, *, independent: bool = False
) -> Clusters:
    """`find_clusters`, for an array."""
    refuse_contradiction(groups, independent=independent)
    block = Block(rows, codes, None if groups is None else groups.astype(np.uint64))
    labels = tuple(range(codes.max() + 1))
    return find_clusters(ArrayTable(block, ("",) * rows.shape[1], labels, (), independent))


def refuse_contradiction(groups: object, *, independent: bool) -> None:
    if independent and groups is not None:
        raise InputError("groups and independent=True contradict each other. Give one of the two.")


def _survey(table: Table) -> tuple[Integers, Keys, Keys | None]:
    """Each row's class, fingerprint and group."""
    parts = [(block.codes, fingerprints(block), block.groups) for block in read(table)]
    codes, prints, groups = zip(*parts, strict=True)
    keys = None if groups[0] is None else np.concatenate(groups)
    return np.concatenate(codes), np.concatenate(prints), keys


def _count(owners: Integers) -> int:
    return int(owners.max()) + 1


def _joined(owners: Integers, links: Integers) -> Integers:
    """The units in which linked rows are together."""
    return components(owners[links], _count(owners))[owners] if links.size else owners


def _first_rows(owners: Integers, codes: Integers) -> Integers:
    """The first row of each unit in each of its classes, in order."""
    if _count(owners) == len(owners):
        return np.arange(len(owners))
    return np.sort(np.unique(owners * _count(codes) + codes, return_index=True)[1])


def _gathered(table: Table, indices: Integers, columns: Integers) -> Floats:
    """These columns of the rows at some rising indices."""
    parts, start = [], 0
    for block in table.blocks():
        rows = block.rows
        first, last = indices.searchsorted([start, start + len(rows)])
        if last - first < len(rows):
            rows = rows[indices[first:last] - start]
        parts.append(rows[:, columns] if len(columns) < rows.shape[1] else rows)
        start += len(block.codes)
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


def _blocks_needed(table: Table, indices: Integers, codes: Integers) -> int:
    width, counts = len(table.features), np.bincount(codes)
    positions = runs.class_positions(codes, np.zeros_like(counts))
    tested = runs.is_tested(positions, codes, counts, width)
    rows = _gathered(table, indices[tested], runs.tested_columns(width))
    return runs.blocks_needed(rows, codes[tested])


def _blocks_of(owners: Integers, codes: Integers, blocks: int) -> Integers:
    """A unit goes whole to the block of its first row."""
    firsts = np.sort(np.unique(owners, return_index=True)[1])
    leading = codes[firsts]
    counts = np.bincount(leading)
    positions = runs.class_positions(leading, np.zeros_like(counts))
    numbers = np.empty(len(firsts), np.intp)
    numbers[owners[firsts]] = runs.block_numbers(positions, counts[leading], blocks)
    return numbers[owners]
