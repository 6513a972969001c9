"""A photo, painted with how a model read each part of it."""

import numpy as np

from condition.core.heat import paint_heat
from condition.core.model import ConditionModel
from condition.models import Reading
from imagery.core.encoders import find_encoder
from imagery.core.encoding import region_vectors
from imagery.core.pictures import open_within, to_jpeg
from imagery.core.regions import region_boxes
from imagery.services.storing import read_file
from parcels.services.trained import open_model

LONGEST_SIDE = 960


def heat_map(reading: Reading) -> bytes:
    picture = read_file(reading.photo.picture)
    if reading.patches:
        boxes, likelihoods = np.hsplit(np.array(reading.patches), [4])
        pull = likelihoods[:, -1] - likelihoods[:, 0]
    else:
        record = reading.model
        regions = region_vectors(find_encoder(record.settings["encoder"]), picture)
        pull = open_model(record, ConditionModel).pull_of_regions(regions, reading.fold or 0)
        boxes = region_boxes()
    photo = open_within(picture, LONGEST_SIDE, LONGEST_SIDE // 2)
    return to_jpeg(paint_heat(photo, boxes, pull))
