import torch


def quick_precision(device: str) -> torch.autocast:
    """For training: bfloat16 where the hardware has it, and else full precision."""
    is_native = (
        torch.cuda.is_bf16_supported()
        if device == "cuda"
        else torch.cpu._is_avx512_bf16_supported()
    )
    return torch.autocast(device, torch.bfloat16, enabled=is_native)
