"""How large an input may be. Each limit is checked before the memory that it guards is spent."""

from dataclasses import dataclass

from parcelsight.errors import InputError

MB, GB = 2**20, 2**30
_IN_PARTS = "Import it in parts, such as one roll year at a time."
_UNPACK = "Unpack it first."
# Whatever its ratio, a file may unpack to this much.
EXPANSION_ALLOWANCE = 200 * MB


@dataclass
class Limit:
    most: int
    unit: str
    remedy: str

    def __str__(self) -> str:
        if self.unit != "bytes":
            return f"{self.most:,} {self.unit}"
        return f"{self.most // GB} GB" if self.most >= GB else f"{self.most // MB} MB"

    def refusal(self, subject: str) -> str:
        return f"{subject} is over the limit of {self}. {self.remedy}"

    def check(self, amount: float, subject: str) -> None:
        if amount > self.most:
            raise InputError(self.refusal(subject))


SOURCE_BYTES = Limit(16 * GB, "bytes", _IN_PARTS)
UPLOAD_BYTES = Limit(2 * GB, "bytes", "Use the command line.")
ROWS = Limit(20_000_000, "rows", _IN_PARTS)
COLUMNS = Limit(1_000, "columns", "Export only those that describe parcels and sales.")
CELLS = Limit(2_000_000_000, "cells", _IN_PARTS)
SHEET_CELLS = Limit(100_000_000, "cells", "Delete any stray cell far from the table, or use CSV.")
LINE_BYTES = Limit(64 * MB, "bytes", "Check that the file is a table.")
CELL_LENGTH = Limit(100_000, "characters", "Shorten it, or leave its column out.")
NAME_LENGTH = Limit(1_000, "characters", "Check that the first row names the columns.")
KEY_LENGTH = Limit(200, "characters", "Check that the right column is used.")

OUTLINE_VERTICES = Limit(500_000, "vertices", "Simplify it.")
OUTLINE_CROSSINGS = Limit(1_000, "self-crossings", "Check the order of its vertices.")
# Before outlines are decoded, their vertices are counted by the size that each takes as WKB.
VERTEX_BYTES = 16
VERTICES = Limit(500_000_000, "vertices", _IN_PARTS)

TABLES = Limit(200, "tables", "Name one with --layer, or import them in parts.")
FOLDER_FILES = Limit(100_000, "files", "Name the folder that holds the tables.")
ZIP_MEMBERS = Limit(100_000, "files", _UNPACK)
TABLE_EXPANSION = Limit(300, "times its size", "Import it unpacked, or as CSV.")
# Pictures hardly compress.
PICTURE_EXPANSION = Limit(20, "times its size", _UNPACK)

PICTURE_BYTES = Limit(100 * MB, "bytes", "Save it smaller.")
PICTURE_PIXELS = Limit(80_000_000, "pixels", "Save it smaller, or as a JPEG.")
# Phones take 200 million pixels, as JPEG or HEIC.
JPEG_PIXELS = Limit(210_000_000, "pixels", "Save it smaller.")
RASTER_BLOCK_BYTES = Limit(512 * MB, "bytes", "Save it with tiles, as a cloud-optimised GeoTIFF.")

ANSWER_BYTES = Limit(512 * MB, "bytes", "Download the data and import the file.")
IMAGERY_ANSWER_BYTES = Limit(64 * MB, "bytes", "Check the address.")
PAGES = Limit(100_000, "pages", "Download the data and import the file.")


def check_table(rows: int, columns: int, subject: str = "The table") -> None:
    ROWS.check(rows, subject)
    COLUMNS.check(columns, subject)
    CELLS.check(rows * columns, subject)


def check_unpacked_table(unpacked: int, packed: int, name: str) -> None:
    check_expansion(unpacked, packed, name, TABLE_EXPANSION)
    SOURCE_BYTES.check(unpacked, f"Unpacked, {name}")


def check_expansion(unpacked: int, packed: int, name: str, ratio: Limit) -> None:
    if unpacked > EXPANSION_ALLOWANCE:
        ratio.check(unpacked / packed, f"Unpacked, {name}")
