"""Where, and in which precision, a model runs."""

import os

import torch

from plmcircuits.errors import InputError, suggestion

_DEVICES = ("auto", "cpu", "cuda")
_PRECISIONS = {"float32": torch.float32, "tf32": torch.float32, "bfloat16": torch.bfloat16}
_GPU_GRANTS = ("SLURM_JOB_GPUS", "SLURM_STEP_GPUS", "SLURM_GPUS_ON_NODE")


def choose_device(setting: str) -> torch.device:
    """`auto` takes CUDA if there is one, but never falls back to the CPU in a job that was given a GPU."""
    if setting not in _DEVICES:
        raise InputError(f"Unknown device {setting!r}. {suggestion(setting, _DEVICES)}")
    if setting != "cpu" and torch.cuda.is_available():
        return torch.device("cuda")
    granted = any(os.environ.get(name) for name in _GPU_GRANTS)
    if setting == "cuda" or (setting == "auto" and granted):
        asker = "SLURM gave this job a GPU" if granted else "The device is set to cuda"
        if torch.version.cuda is None:
            cause = f"torch {torch.__version__} is a CPU-only build"
        elif "APPTAINER_CONTAINER" in os.environ:
            cause = "CUDA finds no GPU inside the container (is --nv in apptainer-args, and the driver recent?)"
        else:
            cause = f"CUDA {torch.version.cuda} finds no GPU or no recent enough driver"
        raise InputError(f"{asker}, but {cause}. Mend that, or set `device: cpu` to run on the CPU.")
    return torch.device("cpu")


def use_precision(precision: str) -> torch.dtype:
    """The dtype of the projections. TF32 is a switch of the whole process, which this sets either way."""
    if precision not in _PRECISIONS:
        raise InputError(f"Unknown precision {precision!r}. {suggestion(precision, _PRECISIONS)}")
    torch.backends.cuda.matmul.allow_tf32 = precision == "tf32"
    torch.backends.cuda.matmul.allow_bf16_reduced_precision_reduction = False  # accumulate in float32
    return _PRECISIONS[precision]
