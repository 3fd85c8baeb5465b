"""What a counterfactual and a control edit do to the prediction."""

from collections.abc import Sequence

import pandas as pd

from plmcircuits.models.encoder import Encoder
from plmcircuits.models.predictions import Predictions, predict_on
from plmcircuits.types import Pair


def measure_effects(
    model: Encoder, pairs: Sequence[Pair], clean: Predictions, controls: Sequence[str | None]
) -> pd.DataFrame:
    """A row a pair: the three metrics, and whether the counterfactual makes the prediction wrong."""
    corrupt = predict_on(model, pairs, [pair.counterfactual for pair in pairs])
    control = predict_on(model, pairs, controls)
    return pd.DataFrame(
        {"clean": clean.metric, "corrupt": corrupt.metric, "control": control.metric, "flipped": ~corrupt.correct}
    )
