"""Writes notices of value: one plain page for each parcel."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import matplotlib
from reportlab.lib.pagesizes import letter
from reportlab.lib.utils import simpleSplit
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

# They come with matplotlib, and have the letters of most of the world's addresses.
FONTS = REGULAR, BOLD = "DejaVuSans", "DejaVuSans-Bold"
WIDTH, HEIGHT = letter
# Wide enough that the page also fits A4.
MARGIN = 72
COLUMNS = (WIDTH - MARGIN - 130, WIDTH - MARGIN)
MAX_CHARACTERS = 300


@dataclass
class Notice:
    address: str
    about: str
    # Each line's label, the old amount and the new. The last is the total.
    values: list[tuple[str, str, str]]
    reasons: list[str]


def write_notices(
    path: Path, notices: Iterable[Notice], office: str, heading: str, appeal_text: str
) -> None:
    for name in FONTS:
        pdfmetrics.registerFont(
            TTFont(name, Path(matplotlib.get_data_path(), f"fonts/ttf/{name}.ttf"))
        )
    canvas = Canvas(str(path), letter, pageCompression=True, invariant=True)
    canvas.setTitle(f"{office}: notices of value")
    for notice in notices:
        page = _Page(canvas)
        page.write(office, 12, BOLD)
        page.write(heading, 10, gap=26)
        page.write(notice.address[:MAX_CHARACTERS], 15, BOLD)
        page.write(notice.about[:MAX_CHARACTERS], 10, gap=18)
        page.row(("", "On the roll", "New"), BOLD)
        for line in notice.values:
            page.row(line, BOLD if line is notice.values[-1] else REGULAR)
        page.top -= 14
        page.write("Why it has this value", 11, BOLD)
        for reason in notice.reasons:
            page.write(reason[:MAX_CHARACTERS], 10)
        page.top -= 14
        page.write("How to appeal", 11, BOLD)
        page.write(appeal_text, 10)
        canvas.showPage()
    canvas.save()


class _Page:
    def __init__(self, canvas: Canvas) -> None:
        self.canvas, self.top = canvas, HEIGHT - MARGIN

    def write(self, text: str, size: float, font: str = REGULAR, gap: float = 5) -> None:
        """Text that would run off the page is set smaller."""
        lines = simpleSplit(text, font, size, WIDTH - 2 * MARGIN)
        if len(lines) * 1.35 * size > self.top - MARGIN / 2 and size > 5:
            return self.write(text, size - 1, font, gap)
        self.canvas.setFont(font, size)
        for line in lines:
            self.top -= 1.35 * size
            self.canvas.drawString(MARGIN, self.top, line)
        self.top -= gap
        return None

    def row(self, cells: tuple[str, str, str], font: str) -> None:
        self.top -= 20
        self.canvas.setFont(font, 10)
        self.canvas.drawString(MARGIN, self.top + 6, cells[0])
        for right, cell in zip(COLUMNS, cells[1:], strict=True):
            self.canvas.drawRightString(right, self.top + 6, cell)
        self.canvas.setLineWidth(0.4)
        self.canvas.line(MARGIN, self.top, WIDTH - MARGIN, self.top)
