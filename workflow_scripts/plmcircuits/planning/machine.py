"""What the machine that plans a study has. No torch."""

import os
import subprocess


def has_gpu() -> bool:
    """Whether NVIDIA's driver lists a GPU that jobs may see."""
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return False
    try:
        return subprocess.run(["nvidia-smi", "-L"], capture_output=True, timeout=60).stdout.startswith(b"GPU")
    except (OSError, subprocess.TimeoutExpired):
        return False
