import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_folder():
    folder = os.environ.get("BEARING_DATA")
    if not folder:
        pytest.skip("set BEARING_DATA to the folder of real recordings")
    return Path(folder)


@pytest.fixture(scope="session")
def cuda():
    import torch

    if not torch.cuda.is_available():
        pytest.skip("needs a CUDA device")
    return "cuda"
