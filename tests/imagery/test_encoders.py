import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
import safetensors.torch
import timm
import torch

from imagery.core import weights
from imagery.core.encoders import find_encoder, settle_encoder
from imagery.core.encoding import encode_all, region_vectors
from imagery.core.networks.backbones import pretrained
from imagery.core.networks.gpu import GpuEncoder
from imagery.core.networks.tuning import fine_tune
from imagery.core.pictures import square_pixels, to_jpeg
from imagery.core.regions import region_boxes
from imagery.core.texts import text_vectors
from operations.core.town.facades import draw_facade
from parcelsight.errors import InputError, SetupError

SMALL = "dinov2-small:56px:2layers"


def cosines(first, second):
    return torch.cosine_similarity(torch.as_tensor(first), torch.as_tensor(second)).numpy()


@pytest.fixture(scope="module")
def houses():
    rng = np.random.default_rng(0)
    return [to_jpeg(draw_facade("ABC"[n % 3], 1, 120, rng)) for n in range(12)]


@pytest.mark.parametrize(
    ("name", "version"),
    [
        ("dinov2-small", "vit_small_patch14_dinov2.lvd142m@04d27f3400d0/224px/fp32"),
        ("dinov2-small-168", "vit_small_patch14_dinov2.lvd142m@04d27f3400d0/168px/fp32"),
        ("inception-v3", "inception_v3.tv_in1k@9c452c63a67f/299px/fp32"),
    ],
)
def test_names_in_stored_models_still_mean_the_stored_vectors(name, version):
    assert find_encoder(name).version == version


def test_each_size_depth_and_precision_has_vectors_of_its_own():
    options = ["", ":int8", ":168px", ":8layers", ":168px:8layers:int8"]
    assert len({find_encoder("dinov2-small" + each).version for each in options}) == len(options)


@pytest.mark.parametrize(
    "name", ["", "nonsense", "dinov2-small:fast", "dinov2-small:9px", "siglip-base:8layers", "a/b"]
)
def test_a_wrong_name_is_explained(name):
    with pytest.raises(InputError):
        settle_encoder(name)


def test_inception_gives_the_published_vector_and_int8_stays_close(real_data):
    chips = [file.read_bytes() for file in sorted((real_data / "king_county/chips").iterdir())[:16]]
    quick = find_encoder("inception-v3:int8")
    pixels = torch.from_numpy(np.stack([square_pixels(chip, quick.pixels) for chip in chips]))
    with torch.inference_mode():
        network = pretrained(weights.INCEPTION_V3, num_classes=0).eval()
        exact = network(pixels.permute(0, 3, 1, 2) / 127.5 - 1)
    assert exact.shape == (16, 2048)
    assert cosines(encode_all(quick, chips), exact).mean() > 0.965


def test_a_vector_does_not_depend_on_its_company(houses):
    encoder = find_encoder(SMALL + ":int8")
    assert (encode_all(encoder, houses)[5] == encode_all(encoder, houses[5:6])[0]).all()
    assert len(region_vectors(encoder, houses[0])) == len(region_boxes())


def test_a_prepared_encoder_needs_no_torch(houses, tmp_path):
    encode_all(find_encoder(SMALL + ":int8"), houses[:1])
    program = (
        "import sys; from imagery.core import encoders, encoding;"
        f"encoding.encode_all(encoders.find_encoder('{SMALL}:int8'), [sys.stdin.buffer.read()]);"
        "sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], input=houses[0]).returncode == 0


def test_a_timm_model_in_a_folder_is_tied_to_its_weights(tmp_path, houses):
    folder = tmp_path / "my model"
    folder.mkdir()
    for name in (weights.WEIGHTS, weights.CONFIG):
        shutil.copy(weights.RESNET_18.file(name), folder)
    encoder = find_encoder(settle_encoder(f"{folder}:64px:4layers"))
    assert (encoder.is_int8, encode_all(encoder, houses).shape) == (False, (12, 256))
    (folder / weights.WEIGHTS).write_bytes(b"other weights")
    assert find_encoder(settle_encoder(f"{folder}:64px:4layers")).version != encoder.version
    with pytest.raises(SetupError, match="is not the file"):
        encoder.checkpoint.weights()


def test_weights_come_from_a_shelf_on_a_machine_without_internet(tmp_path, monkeypatch):
    shutil.copytree(weights.RESNET_18.weights().parent, tmp_path / weights.RESNET_18.name)
    monkeypatch.setenv("PARCELSIGHT_WEIGHTS", str(tmp_path))
    assert settle_encoder("timm/resnet18.a1_in1k") == "timm/resnet18.a1_in1k@80c49dee3da4:224px"
    with pytest.raises(SetupError, match="There is no .*inception_v3"):
        weights.INCEPTION_V3.weights()


def test_the_card_path_matches_the_cpu_and_survives_running_out_of_memory(houses):
    """On a card when there is one. The same code runs on a CPU."""
    encoder = find_encoder(SMALL)
    card = GpuEncoder(encoder, "cuda" if torch.cuda.is_available() else "cpu")

    def hold_three(network, inputs):
        if len(inputs[0]) > 3:
            raise torch.OutOfMemoryError

    card.network.register_forward_pre_hook(hold_three)
    vectors = card.vectors(np.stack([square_pixels(house, encoder.pixels) for house in houses]))
    assert card.batch_size == 3
    assert cosines(vectors, encode_all(encoder, houses)).min() > 0.9999


@pytest.mark.parametrize("name", [SMALL, "timm/resnet18.a1_in1k@80c49dee3da4:64px"])
def test_tuning_changes_the_last_block_alone(houses, name):
    encoder = find_encoder(name)
    files = fine_tune(encoder, 1, houses, bytes, np.arange(12) % 3, seed=0)
    before = safetensors.torch.load_file(encoder.checkpoint.weights())
    after = safetensors.torch.load(files[weights.WEIGHTS])
    changed = {".".join(key.split(".")[:2]) for key in before if not before[key].equal(after[key])}
    assert changed - {"norm.weight", "norm.bias"} == {"blocks.1" if name == SMALL else "layer4.1"}
    assert timm.is_model(json.loads(files[weights.CONFIG])["architecture"])


def test_preparing_without_torch_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(SetupError, match="needs PyTorch"):
        text_vectors(["a text that was never prepared"])
