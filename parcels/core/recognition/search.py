"""Hands out a table's columns to roles, each column once."""

import shlex
from collections.abc import Collection, Iterable
from typing import NoReturn

from parcels.core.mapping import Columns, used_columns
from parcels.core.numbers import DecimalMark
from parcels.core.recognition.contents import Column, columns_of
from parcels.core.recognition.fit import evidence
from parcels.core.recognition.names import LIKELY, SURE
from parcels.core.table import Table
from parcels.core.text import listing, unpunctuated
from parcelsight.errors import InputError

# Scores closer than this are a tie.
TIE = 0.06


class Search:
    """`roles` grows as columns leave `free`."""

    def __init__(
        self, table: Table, known: Columns, ignored: Collection[str], decimal: DecimalMark
    ) -> None:
        self.table, self.roles = table, dict(known)
        self.columns = columns_of(table, decimal)
        taken = {*used_columns(table, known), *ignored}
        self.free = {name: each for name, each in self.columns.items() if name not in taken}
        self._scores: dict[tuple[str, str], float] = {}

    def score(self, column: Column, role: str) -> float:
        if (column.name, role) not in self._scores:
            self._scores[column.name, role] = round(evidence(column, role), 4)
        return self._scores[column.name, role]

    def ranked(self, role: str, least: float = LIKELY) -> list[Column]:
        """The free columns that may play a role, the likeliest first and then the leftmost."""
        fitting = [each for each in self.free.values() if self.score(each, role) >= least]
        return sorted(fitting, key=lambda each: -self.score(each, role))

    def best(self, role: str, least: float = LIKELY) -> Column | None:
        return next(iter(self.ranked(role, least)), None)

    def only(self, role: str) -> Column | None:
        """As `best`, for a role that moves every figure, so that a tie is the user's to break."""
        if not (found := self.ranked(role)):
            return None
        top = self.score(found[0], role)
        tied = [each for each in found if self.score(each, role) > top - TIE]
        first = unpunctuated(tied[0].text)
        differ = [each for each in tied[1:] if not unpunctuated(each.text).equals(first)]
        if differ and (top >= SURE or role == "price"):
            doubt(role, [each.name for each in tied])
        return found[0]

    def playing(self, role: str) -> Column | None:
        """The column that plays a role alone."""
        names = self.roles.get(role)
        return self.columns.get(self.table.find_column(names[0]) or "") if names else None

    def give(self, role: str, *parts: Column | None) -> None:
        """Adds an expression, of one column or several joined, to a role."""
        if names := [part.name for part in parts if part]:
            self.roles[role] = [*self.roles.get(role, []), "+".join(names)]
        for name in names:
            self.free.pop(name, None)


def doubt(role: str, names: Iterable[str], otherwise: str = "") -> NoReturn:
    options = [f"--column {shlex.quote(f'{role}={name}')}" for name in names]
    raise InputError(
        f"It is unclear which column holds the {role}. Add {'one of ' * (len(options) > 1)}"
        f"{listing(options, most=4)}{otherwise and ', '}{otherwise}."
    )
