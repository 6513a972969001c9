"""Fine-tunes an encoder on price without letting any parcel's own price into its vector.

Parcels fall into two halves. Each half tunes an encoder, and is read by the other's.
"""

import hashlib
from dataclasses import replace

import pandas as pd

from imagery.core.aerial.layout import unpin
from imagery.core.encoders import Encoder, find_encoder
from imagery.core.weights import TUNED, WEIGHTS
from imagery.services.storing import current_views, file_reader
from imagery.services.vectors import pinned_encoder
from parcels.models import Jurisdiction
from parcelsight.database.frames import read_frame
from parcelsight.errors import InputError, NotEnoughDataError
from parcelsight.storage import save_once
from valuation.core.price.regression.additive import Additive
from valuation.core.price.stages.pictures import MIN_PICTURED
from valuation.core.price.training.training_set import TrainingSet, to_examples
from valuation.services.training.encoder_pairs import PAIR, halves_of
from valuation.services.training.features import FeatureLoader

MAX_PICTURES = 20_000


def with_tuned_encoder(
    features: FeatureLoader,
    training_set: TrainingSet,
    encoders: dict[str, str],
    blocks: int,
    seed: int,
) -> TrainingSet:
    """Tunes the encoder of the first kind of picture, and adds its vectors to the training set."""
    if not encoders:
        raise InputError("--fine-tune needs pictures, and a model that reads them.")
    kind, name = next(iter(encoders.items()))
    encoders = encoders | {
        kind: _tuned_pair(features.jurisdiction, training_set, kind, name, blocks, seed)
    }
    return replace(
        training_set, vectors=features.vectors(training_set.sales, encoders), encoders=encoders
    )


def _tuned_pair(
    jurisdiction: Jurisdiction,
    training_set: TrainingSet,
    kind: str,
    name: str,
    blocks: int,
    seed: int,
) -> str:
    from imagery.core.networks.tuning import fine_tune

    encoder = find_encoder(unpin(name)[0])
    if encoder.reads_text:
        raise InputError(
            "--fine-tune needs a timm model. Name one, such as --encoder dinov2-small."
        )
    examples = to_examples(training_set, False)
    errors = Additive.fit(examples)[1]
    unexplained = pd.Series(errors).groupby(training_set.sales["parcel"].to_numpy()).mean()
    views = current_views(jurisdiction, kind, unexplained.index.tolist()).showable()
    shown = read_frame(views.order_by("picture", "parcel__account"), "parcel", "picture")
    read = file_reader(views)
    halves, names = halves_of(jurisdiction, shown["parcel"]), []
    for half in range(2):
        others = shown[halves != half].head(MAX_PICTURES)
        if len(others) < MIN_PICTURED:
            raise NotEnoughDataError(
                f"Fine-tuning needs pictures of about {2 * MIN_PICTURED} sold parcels."
            )
        figures = unexplained[others["parcel"]].to_numpy()
        files = fine_tune(encoder, blocks, others["picture"].tolist(), read, figures, seed)
        names.append(pinned_encoder(jurisdiction, kind, _store(encoder, files)))
    return PAIR.join(names)


def _store(original: Encoder, files: dict[str, bytes]) -> str:
    digest = hashlib.sha256(files[WEIGHTS]).hexdigest()[:12]
    for name, data in files.items():
        save_once(f"{TUNED}{digest}/{name}", data)
    layers = f":{original.layers}layers" if original.layers else ""
    return f"{TUNED}{digest}@{digest}:{original.pixels}px{layers}" + ":int8" * original.is_int8
