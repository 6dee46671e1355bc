"""A program written against a release keeps working: a line of these files may be added or widened, never lost."""

import difflib

import pytest
from promises.surface import HERE, PARTS


@pytest.mark.parametrize("file", PARTS)
def test_the_surface_is_as_recorded(file):
    changes = "\n".join(difflib.unified_diff((HERE / file).read_text().splitlines(), PARTS[file](), n=0, lineterm=""))
    assert not changes, f"If every older program still works, run tests/promises/surface.py:\n{changes}"
