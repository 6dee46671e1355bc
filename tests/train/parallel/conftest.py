import pytest

import mindcc as ms


@pytest.fixture(autouse=True)
def stand_alone_afterwards():
    yield
    ms.reset_auto_parallel_context()
