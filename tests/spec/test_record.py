import pytest

from espressogym.spec.case import Checkpoint
from espressogym.spec.record import FormatError


@pytest.mark.parametrize("score", ["Infinity", "NaN", "1e999"])
def test_a_score_that_would_poison_a_reward_is_refused(score):
    with pytest.raises(FormatError, match="score: Input should be a finite number"):
        Checkpoint.parse(f'{{"id": "saved", "block": 0, "score": {score}}}', "case.json")
