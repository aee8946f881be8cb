"""scikit-learn estimators whose X is a column of node ids.

The network is a parameter, so `cross_val_score` and `GridSearchCV` hide labels and keep the network whole.
"""

from nodelabel.sklearn.supervised import GraphFeatures, NodeClassifier, NodeRegressor
from nodelabel.sklearn.unsupervised import ActivityFeatures, LatentPositions

__all__ = ["ActivityFeatures", "GraphFeatures", "LatentPositions", "NodeClassifier", "NodeRegressor"]
