import os
import shutil
from functools import cache

import plmcircuits
import pytest
import torch
from hypothesis import settings
from studies import run_small_study
from support import run_study, save_random_checkpoint

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
torch.set_num_threads(1)

FAMILIES = ["esm2", "esmc", "esm3"]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Under xdist, tests that share a finished study go to one worker, so that it is run once."""
    for item in items:
        shared = {"smoke": "smoke", "small_study": "small", "prerequisites": "small"}
        group = next((name for fixture, name in shared.items() if fixture in item.fixturenames), item.path.stem)
        item.add_marker(pytest.mark.xdist_group(group))


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not torch.cuda.is_available():
        pytest.skip("no CUDA device")


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """Converted weights go to a fresh folder, while downloads stay in the user's hub cache."""
    from huggingface_hub.constants import HF_HOME

    os.environ["HF_HOME"] = HF_HOME
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def checkpoint(tmp_path_factory):
    """family -> (folder, upstream model) of a small random checkpoint."""

    @cache
    def build(family):
        folder = tmp_path_factory.mktemp("checkpoints") / f"tiny_{family}"
        return folder, save_random_checkpoint(family, folder)

    return build


@pytest.fixture(scope="session", params=FAMILIES)
def tiny(request, checkpoint):
    return plmcircuits.load_model(checkpoint(request.param)[0], device="cpu")


@pytest.fixture(scope="session")
def esm2_8m():
    return plmcircuits.load_model("esm2_8m", device="cpu")


@pytest.fixture(scope="session")
def smoke(tmp_path_factory):
    """The folder of a finished smoke study. Copy it before you change it."""
    folder = tmp_path_factory.mktemp("smoke")
    run_study(folder, preset="smoke")
    return folder


@pytest.fixture(scope="session")
def small_study(tmp_path_factory):
    """The folder of the finished study of tests/studies.py. `study` is a copy to change."""
    folder = tmp_path_factory.mktemp("small")
    run_small_study(folder)
    return folder


@pytest.fixture
def study(small_study, tmp_path):
    return shutil.copytree(small_study, tmp_path / "study")
