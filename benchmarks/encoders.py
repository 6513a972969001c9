"""Aerial encoders: speed from files to stored vectors, and what each adds to a thin roll's prices.

The baseline is a plain PyTorch loop over Inception-v3. With a graphics card it has a DataLoader,
and the candidates run on the card too. Name encoders as arguments to try only those.
"""

import sys
import time
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torchvision import transforms

from benchmarks.datasets import king_county
from benchmarks.harness import installation, show
from benchmarks.pictures import CHIPS, THIN
from imagery.core.devices import device_name
from imagery.core.encoders import DEFAULT_ENCODERS, find_encoder, settle_encoder
from imagery.core.encoding import encode_all
from imagery.core.networks.backbones import pretrained
from imagery.core.weights import INCEPTION_V3
from parcelsight.cores import usable_cores

CANDIDATES = [
    "inception-v3:exact",
    "inception-v3",
    "dinov2-small:168px",
    DEFAULT_ENCODERS["aerial"],
    "dinov2-small:126px:6layers",
    "timm/resnet18.a1_in1k:int8",
]
LOOP_CHIPS = {"cpu": 640, "cuda": 4500}
PREPARE = transforms.Compose(
    [
        transforms.Resize(299, transforms.InterpolationMode.BICUBIC),
        transforms.ToTensor(),
        transforms.Normalize(0.5, 0.5),
    ]
)


def load_batch(files: list[Path]) -> torch.Tensor:
    return torch.stack([PREPARE(Image.open(file).convert("RGB")) for file in files])


def plain_loop(files: list[Path]) -> tuple[np.ndarray, float]:
    """The vectors, and chips a second. Starting up and storing are not counted against it."""
    device = device_name()
    network = pretrained(INCEPTION_V3, num_classes=0).eval().to(device)
    workers = usable_cores() if device == "cuda" else 0
    batches = torch.utils.data.DataLoader(files, 32, collate_fn=load_batch, num_workers=workers)
    with torch.inference_mode():
        network(load_batch(files[:32]).to(device))
        started = time.perf_counter()
        vectors = torch.cat([network(batch.to(device)).cpu() for batch in batches])
    return vectors.numpy(), len(files) / (time.perf_counter() - started)


def cosines(name: str, files: list[Path], exact: np.ndarray) -> dict[str, float]:
    vectors = encode_all(find_encoder(settle_encoder(name)), [file.read_bytes() for file in files])
    found = torch.cosine_similarity(torch.from_numpy(vectors), torch.from_numpy(exact))
    return {"mean cosine": found.mean().item(), "least cosine": found.min().item()}


if __name__ == "__main__":
    chips = sorted(CHIPS.iterdir())
    looped = chips[: LOOP_CHIPS[device_name()]]
    exact, baseline = plain_loop(looped)
    sales, results = king_county().rows, []
    sales = sales.loc[sales["id"].isin([chip.stem for chip in chips]), THIN]
    with installation() as installed:
        installed.run("import_data", installed.save(sales, "thin.csv"), "--jurisdiction=thin")
        without = installed.run("train_price")["held_out"]["cod"]
        installed.run("import_tiles", CHIPS)
        for name in sys.argv[1:] or CANDIDATES:
            # An encoder is prepared once for each machine.
            encode_all(find_encoder(settle_encoder(name)), [chips[0].read_bytes()])
            with installed.timed() as cost:
                summary = installed.run("extract_features", "--encoder", name)["aerial"]
            speed, cod = (
                summary["encoded"] / cost.seconds,
                installed.run("train_price")["held_out"]["cod"],
            )
            results.append(
                {
                    "encoder": summary["encoder"],
                    "chips/s": speed,
                    "times the loop": speed / baseline,
                    "COD": cod,
                    "gain %": 100 * (1 - cod / without),
                }
            )
    show(
        f"On {device_name()}, the loop does {baseline:.1f} chips/s. COD without: {without}", results
    )
    show("inception-v3 against the loop's vectors", [cosines("inception-v3", looped, exact)])
