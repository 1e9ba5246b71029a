"""Where PyTorch computes. Importing this imports PyTorch."""

import torch


def best_device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
