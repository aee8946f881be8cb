"""Import paths that a released manual has shown."""

from pkgutil import resolve_name

import pytest


@pytest.mark.parametrize(
    "name",
    [
        "nodelabel.io.graph_files:write_graph_file",
        "nodelabel.predictors.activity:Activity",
        "nodelabel.predictors.latent:Latent",
        "nodelabel.scoring.lift:auc_prime",
        "nodelabel.scoring.lift:alc_prime",
        "nodelabel.scoring.lift:lift",
        "nodelabel.sklearn:NodeClassifier",
        "nodelabel.sklearn:ActivityFeatures",
        "nodelabel.sklearn:LatentPositions",
    ],
)
def test_the_name_can_be_imported(name):
    assert callable(resolve_name(name))
