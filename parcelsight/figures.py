"""Charts and galleries for reports, each as a fragment of HTML that needs no other file."""

import base64
import io
from collections.abc import Sequence
from html import escape

from matplotlib.axes import Axes
from matplotlib.figure import Figure

BLUE, GREY = "#2166ac", "#55616f"
CONDITION_COLOURS = {"A": "#2c7bb6", "B": "#d9a400", "C": "#c2401f"}


def new_axes(title: str, across: str, up: str) -> Axes:
    axes = Figure(figsize=(5.6, 3.9), dpi=140, layout="constrained").subplots()
    axes.set(xlabel=across, ylabel=up)
    axes.set_title(title, loc="left", fontweight="bold")
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def as_figure(axes: Axes, caption: str) -> str:
    buffer = io.BytesIO()
    axes.get_figure(root=True).savefig(buffer, format="png", metadata={"Software": None})  # type: ignore[union-attr]
    image = _image(buffer.getvalue(), "png", axes.get_title("left"))
    return f"<figure>{image}<figcaption>{escape(caption)}</figcaption></figure>"


def gallery(title: str, pictures: Sequence[tuple[bytes, str]]) -> str:
    items = "".join(
        f"<div>{_image(jpeg, 'jpeg', caption)}<br>{escape(caption)}</div>"
        for jpeg, caption in pictures
    )
    content = f'<div class="gallery">{items}</div>' if pictures else "<p>There are none.</p>"
    return f"<figure><h3>{escape(title)}</h3>{content}</figure>"


def _image(data: bytes, kind: str, description: str) -> str:
    return (
        f'<img alt="{escape(description)}" '
        f'src="data:image/{kind};base64,{base64.b64encode(data).decode()}">'
    )
