"""The published method's relevance filter, taught on SoCal, against LabelMeFacade's masks."""

import numpy as np
from PIL import Image

from benchmarks.datasets import socal_photo, socal_photos
from benchmarks.harness import DATA, show
from condition.core.patches.model import cut_patches
from condition.core.patches.relevance import RelevanceFilter
from condition.core.patches.settings import BOX, PatchSettings

FOLDER = DATA / "labelmefacade"
BUILDING_COLOURS = [(128, 0, 0), (128, 128, 0), (0, 0, 128)]
TEACHING_PHOTOS, MIN_DRAWN = 200, 0.5


def building_share(name: str, box: np.ndarray) -> float:
    """Among the pixels that the mask says anything about."""
    mask = Image.open(FOLDER / "masks" / name.replace(".jpg", ".png")).convert("RGB")
    pixels = np.asarray(mask.crop(tuple((box * (mask.size * 2)).round()))).reshape(-1, 1, 3)
    is_drawn = pixels.any(axis=2)
    found = (pixels == BUILDING_COLOURS).all(axis=2).sum()
    return found / is_drawn.sum() if is_drawn.mean() >= MIN_DRAWN else np.nan


def against_masks(relevance: RelevanceFilter, names: list[str]) -> dict[str, float]:
    patches = cut_patches(names, lambda n: (FOLDER / "images" / n).read_bytes(), PatchSettings())
    shares = np.array(list(map(building_share, patches["picture"], patches[BOX].to_numpy())))
    known = ~np.isnan(shares)
    kept, is_building = (
        relevance.shows_building(patches["jpeg"].tolist())[known],
        shares[known] > 0.5,
    )
    return {
        "patches": len(kept),
        "mostly building": is_building.mean(),
        "building patches kept": kept[is_building].mean(),
        "other patches dropped": 1 - kept[~is_building].mean(),
        "kept that are building": is_building[kept].mean(),
    }


if __name__ == "__main__":
    photos = socal_photos()["picture"].sample(TEACHING_PHOTOS, random_state=0).tolist()
    taught = cut_patches(photos, socal_photo, PatchSettings())["jpeg"].tolist()
    names = sorted(path.name for path in (FOLDER / "images").iterdir())
    show("Relevance filter", [against_masks(RelevanceFilter.self_taught(taught, seed=0), names)])
