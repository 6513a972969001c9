"""Draws a house from the street, worn according to its condition."""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

WIDTH, HEIGHT, GROUND = 400, 300, 245
_WALLS = [
    (238, 232, 214),
    (176, 204, 224),
    (226, 200, 132),
    (178, 88, 72),
    (166, 192, 160),
    (246, 246, 242),
]
_ROOFS = [(70, 74, 84), (128, 66, 52), (92, 78, 66)]
_WEAR = {"A": (0.0, 0.06), "B": (0.3, 0.5), "C": (0.75, 1.0)}
_GRIME, _BARE_WOOD, _DRY_GRASS = (118, 112, 100), (104, 82, 60), (150, 134, 82)
Colour = tuple[int, ...]
Box = tuple[int, int, int, int]


def draw_facade(
    condition: str, storeys: int, living_area: float, rng: np.random.Generator
) -> Image.Image:
    wear = rng.uniform(*_WEAR[condition])
    image = Image.new("RGB", (WIDTH, HEIGHT), _mix((150, 196, 236), (214, 220, 226), rng.random()))
    pen = ImageDraw.Draw(image, "RGBA")
    pen.rectangle((0, GROUND - 12, WIDTH, HEIGHT), _mix((88, 152, 72), _DRY_GRASS, wear))
    for x in rng.integers(0, WIDTH, rng.integers(0, 4)):
        pen.ellipse((x - 45, 110, x + 45, GROUND), _mix((46, 104, 58), (84, 132, 62), rng.random()))
    half = int(np.clip(60 + 0.55 * living_area / storeys, 85, 165))
    middle = WIDTH // 2 + int(rng.integers(-20, 20))
    wall = (middle - half, GROUND - 25 - 62 * storeys, middle + half, GROUND)
    _draw_wall(pen, wall, wear, rng)
    _draw_roof(pen, wall, wear, rng)
    _draw_openings(pen, wall, storeys, wear, rng)
    for x in rng.integers(0, WIDTH, int(260 * wear**2)):
        y = GROUND + int(rng.integers(0, 45))
        pen.line((x, y, x + rng.integers(-6, 7), y - int(rng.integers(8, 34))), (96, 104, 48))
    return image.filter(ImageFilter.GaussianBlur(0.6))


def _draw_wall(pen: ImageDraw.ImageDraw, wall: Box, wear: float, rng: np.random.Generator) -> None:
    left, top, right, bottom = wall
    pen.rectangle(wall, _mix(_WALLS[rng.integers(len(_WALLS))], _GRIME, 0.55 * wear))
    for y in range(top, bottom, int(rng.integers(7, 12))):
        pen.line((left, y, right, y), (0, 0, 0, 28))
    for x in rng.integers(left, right - 8, int(40 * wear)):
        pen.rectangle(
            (x, top, x + rng.integers(2, 8), int(rng.integers(top + 10, bottom))), (52, 48, 36, 34)
        )
    for _ in range(int(90 * wear**2)):
        centre = rng.integers((left + 12, top + 6), (right - 12, bottom - 6))
        pen.polygon((centre + rng.normal(0, (7, 3), (6, 2))).ravel().tolist(), _BARE_WOOD)


def _draw_roof(pen: ImageDraw.ImageDraw, wall: Box, wear: float, rng: np.random.Generator) -> None:
    left, eaves, right, _ = wall
    ridge, inset = eaves - int(rng.integers(38, 62)), int(rng.integers(25, 70))
    colour = _mix(_ROOFS[rng.integers(len(_ROOFS))], (112, 120, 92), 0.6 * wear)
    pen.polygon(
        [left - 12, eaves, right + 12, eaves, right - inset, ridge, left + inset, ridge], colour
    )
    for _ in range(int(26 * wear**3)):
        x, y = rng.integers((left + inset, ridge + 3), (right - inset - 12, eaves - 8))
        pen.rectangle((x, y, x + rng.integers(5, 18), y + 5), (30, 26, 22))


def _draw_openings(
    pen: ImageDraw.ImageDraw, wall: Box, storeys: int, wear: float, rng: np.random.Generator
) -> None:
    left, _, right, bottom = wall
    frame = _mix((255, 255, 255), _GRIME, wear)
    places = np.linspace(left, right, (right - left) // 58 + 2)[1:-1]
    door = rng.integers(len(places))
    for storey in range(storeys):
        for number, x in enumerate(places):
            top = bottom - 68 - 62 * storey
            if storey == 0 and number == door:
                pen.rectangle(
                    (x - 14, top + 4, x + 14, bottom), _mix((120, 44, 40), _GRIME, wear), frame, 3
                )
            elif wear > 0.7 and rng.random() < 0.5:
                pen.rectangle((x - 18, top, x + 18, top + 40), (168, 134, 88), _BARE_WOOD, 2)
                pen.line((x - 20, top + 6, x + 20, top + 34), _BARE_WOOD, 5)
            else:
                pen.rectangle((x - 16, top, x + 16, top + 38), (72, 104, 134), frame, 3)
                pen.line((x, top, x, top + 38), frame, 2)


def _mix(first: Colour, second: Colour, share: float) -> Colour:
    return tuple(round(a + (b - a) * share) for a, b in zip(first, second, strict=True))
