"""Reads the map as an analyst sees it: by its pixels."""

import io

import numpy as np
from PIL import Image


def settle(page):
    page.wait_for_timeout(400)
    page.wait_for_selector("#map[aria-busy=false]")


def spots_of(page, colour, within=2):
    """Where on the map, clear of the controls and the panel, a colour or any of some is drawn."""
    settle(page)
    pixels = np.asarray(Image.open(io.BytesIO(page.screenshot())).convert("RGB"), int)
    matching = (np.abs(pixels[:, :, None] - np.reshape(colour, (-1, 3))).max(3) <= within).any(2)
    matching[:110], matching[:, :320], matching[:, 880:] = False, False, False
    inner = matching & np.roll(matching, 1, 0) & np.roll(matching, -1, 1)
    return np.argwhere(inner)[:, ::-1].tolist()
