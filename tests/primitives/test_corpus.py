"""Single operators as MindSpore exported and computed them."""

import pytest
from support.cases import CORPUS, cases, evaluator

from mindcc.frontend import mindir


@pytest.mark.full
@pytest.mark.parametrize("case", list(cases(CORPUS, "ops/")), ids=str)
def test_matches_mindspore(case):
    case.check(evaluator(mindir.read(case.path).graph([x.shape for x in case.inputs])))
