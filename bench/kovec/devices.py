"""Where PyTorch computes. Importing this imports PyTorch."""

from contextlib import AbstractContextManager

import torch


def best_device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def own_random_state() -> AbstractContextManager[object]:
    """Seeding within it leaves the caller's random numbers as they were, on a GPU too."""
    return torch.random.fork_rng(devices=range(torch.accelerator.device_count()))
