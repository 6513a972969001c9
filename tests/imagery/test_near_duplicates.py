import pandas as pd
from PIL import Image

from imagery.core.near_duplicates import group_near_duplicates
from imagery.core.pictures import digest_of, fingerprint_of, open_rgb
from tests.imagery.photos import facade, saved


def scenes_of(files):
    return group_near_duplicates(
        pd.Series(map(digest_of, files)), pd.Series(map(fingerprint_of, files))
    )


def copies(image):
    return [
        saved(image, quality=90),
        saved(image, quality=45),
        saved(image, "PNG"),
        saved(image.resize((image.width // 2, image.height // 2)), "WEBP"),
        saved(image.resize((image.width * 2 + 1, image.height * 2 + 3))),
    ]


def assert_only_copies_share_a_scene(images):
    files = [(shot, file) for shot, image in enumerate(images) for file in copies(image)]
    scenes = scenes_of([file for _, file in files])
    assert (scenes.groupby([shot for shot, _ in files]).nunique() == 1).all()
    assert scenes.nunique() == len(images)


def test_only_copies_of_a_generated_house_share_a_scene():
    assert_only_copies_share_a_scene([facade(seed) for seed in range(20)])


def test_only_copies_of_a_real_photo_share_a_scene(real_data):
    paths = sorted((real_data / "socal/photos").iterdir())[:40]
    assert_only_copies_share_a_scene([open_rgb(path.read_bytes(), 999) for path in paths])


def test_featureless_photos_are_not_copies_of_each_other():
    dark = [saved(Image.new("RGB", (40, side), "black")) for side in (30, 50)]
    assert scenes_of([*dark, dark[0]]).tolist() == [*map(digest_of, [*dark, dark[0]])]
    assert scenes_of(dark[:1]).tolist() == [digest_of(dark[0])]


def test_no_photos_have_no_scenes():
    assert scenes_of([]).empty
