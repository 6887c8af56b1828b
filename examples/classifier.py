"""Tune a scikit-learn pipeline on the Wisconsin breast cancer data: choices, integers and log scales."""

from typing import Any

from sklearn.datasets import load_breast_cancer
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler

import samea

BOUNDS = {
    "scaler": samea.Choice([StandardScaler, MinMaxScaler, RobustScaler]),
    "components": samea.Integer(1, 30, log=True),
    "class_weight": samea.Choice([None, "balanced"]),
    "C": samea.Real(1e-3, 1e3, log=True),
}
TRAIN, HELD_OUT, LABELS, TRUTH = train_test_split(*load_breast_cancer(return_X_y=True), random_state=0)


def held_out_loss(x: dict[str, Any]) -> float:
    classifier = LogisticRegression(C=x["C"], class_weight=x["class_weight"], max_iter=1000)
    model = make_pipeline(x["scaler"](), PCA(x["components"]), classifier).fit(TRAIN, LABELS)
    return log_loss(TRUTH, model.predict_proba(HELD_OUT))


def main() -> None:
    result = samea.optimize(held_out_loss, BOUNDS, max_evals=50, seed=1)
    print(f"Log loss {result.fun:.4f} after {result.nfev} fits, from {result.history[0].value:.4f} at the first:")
    for name, value in result.x.items():
        print(f"  {name:14}{value}")


if __name__ == "__main__":
    main()
