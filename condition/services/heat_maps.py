"""A photo, painted with how a model read each part of it."""

from condition.core.heat import paint_heat
from condition.models import Reading
from condition.services.methods import METHODS
from imagery.core.pictures import open_within, to_jpeg
from imagery.services.storing import read_file

LONGEST_SIDE = 960


def heat_map(reading: Reading) -> bytes:
    picture = read_file(reading.photo.picture)
    boxes, pull = METHODS[reading.model.method].pull(reading, picture)
    photo = open_within(picture, LONGEST_SIDE, LONGEST_SIDE // 2)
    return to_jpeg(paint_heat(photo, boxes, pull))
