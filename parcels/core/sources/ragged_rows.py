"""Fits a text file's rows to its header, and sets aside those that cannot be."""

import numpy as np
import pandas as pd

Malformed = dict[int, tuple[str, str]]


class RowFitter:
    """Takes rows in batches. Whether a short or padded row is harmless shows only at the end."""

    def __init__(self, header: list[str], separator: str) -> None:
        self.header, self.separator, self.width = header, separator, len(header)
        self._frames = [self._frame({})]
        self._lengths = [pd.Series(dtype="int64")]
        self._overflowing: Malformed = {}

    def add(self, batch: dict[int, list[str]]) -> None:
        lengths = {}
        for number, row in [(n, row) for n, row in batch.items() if len(row) != self.width]:
            if not "".join(row).strip():
                del batch[number]
            elif "".join(row[self.width :]).strip():
                self._overflowing[number] = self._complaint(batch.pop(number))
            else:
                lengths[number], batch[number] = len(row), self._resized(row, self.width)
        self._frames.append(self._frame(batch))
        self._lengths.append(pd.Series(lengths, dtype="int64"))

    def settle(self) -> tuple[Malformed, int | None]:
        """The rows that are set aside, and the length of the last row if it is one and is short."""
        cells, lengths = pd.concat(self._frames), pd.concat(self._lengths)
        lengths = lengths[~self._are_harmless(cells, lengths)]
        rows = zip(lengths.items(), cells.loc[lengths.index].to_numpy().tolist(), strict=True)
        malformed = {n: self._complaint(self._resized(row, length)) for (n, length), row in rows}
        self._frames = [cells.drop(lengths.index) if malformed else cells]
        last = max([*self._overflowing, *cells.index[-1:]], default=0)
        cut_length = lengths[lengths < self.width].get(last)
        return dict(sorted((malformed | self._overflowing).items())), cut_length

    def take_cells(self) -> pd.DataFrame:
        """Once settled. They are not kept here, so that their memory can be freed."""
        return self._frames.pop().set_axis(self.header, axis="columns")

    def _are_harmless(self, cells: pd.DataFrame, lengths: pd.Series) -> pd.Series:
        """Rows that differ from the header only by empty fields at the end."""
        named_width = max(place for place, cell in enumerate(self.header, 1) if cell.strip())
        fits = ~cells.index.isin(lengths.index)
        short = lengths[(lengths > 1) & (lengths < self.width)]
        ends_are_dropped = (
            len(short) > 1
            and all(cells[n - 1][rows.index].ne("").all() for n, rows in short.groupby(short))
            and not (fits & cells[self.width - 1].eq("") & cells[0].ne("")).any()
        )
        # A stray separator inside a text lengthens a row too, but only the odd one.
        ends_are_padded = (lengths > self.width).sum() + len(self._overflowing) > fits.sum()
        is_complete = (lengths >= named_width) | (ends_are_dropped & (lengths > 1))
        return is_complete.where(lengths < self.width, ends_are_padded)

    def _complaint(self, row: list[str]) -> tuple[str, str]:
        reason = f"The row has {len(row)} fields and the header has {self.width}."
        return reason, self.separator.join(row)

    def _frame(self, rows: dict[int, list[str]]) -> pd.DataFrame:
        numbers = np.array(list(rows), dtype="int64")
        return pd.DataFrame(list(rows.values()), numbers, range(self.width), dtype="str")

    @staticmethod
    def _resized(row: list[str], length: int) -> list[str]:
        return row[:length] + [""] * (length - len(row))
