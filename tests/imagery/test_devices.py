import pytest
import torch

from imagery.core import devices
from imagery.core.networks.precision import Stepper
from parcelsight.errors import SetupError


def test_a_card_without_kernels_gives_way_to_the_cpu_unless_it_is_asked_for(monkeypatch, capsys):
    def no_kernels(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available\nand advice")

    choose = devices.device_name.__wrapped__
    monkeypatch.setattr(devices.shutil, "which", lambda name: name)
    monkeypatch.setattr(torch, "ones", no_kernels)
    assert choose() == "cpu"
    assert "no kernel image" in capsys.readouterr().err
    for setting, message in (("cuda", "no kernel image"), ("tpu", "cpu or cuda")):
        monkeypatch.setenv("PARCELSIGHT_DEVICE", setting)
        with pytest.raises(SetupError, match=message):
            choose()


def test_a_batch_that_does_not_fit_is_learned_in_parts_to_the_same_end():
    wanted = torch.arange(10.0)

    def learned(room):
        weight = torch.zeros(1, requires_grad=True)

        def loss(rows):
            if len(rows) > room:
                raise torch.OutOfMemoryError
            return (weight - wanted[rows]).square().mean()

        Stepper(torch.optim.SGD([weight], 0.1)).step(len(wanted), loss)
        return weight.item()

    assert learned(3) == pytest.approx(learned(10)) == pytest.approx(0.9)
    with pytest.raises(SetupError, match="too little free memory"):
        learned(0)
