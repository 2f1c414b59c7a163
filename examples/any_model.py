"""Bound a black box: by refitting it, and from the scores of a model that is already trained."""

from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.model_selection import train_test_split

import cantelli as ct

data = load_breast_cancer()
X, y = data.data, data.target_names[data.target]
trees = GradientBoostingClassifier(n_estimators=20, learning_rate=0.3, random_state=0)

print(ct.audit(X, y, model=trees), end="\n\n")

X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.5, random_state=0)
scores = trees.fit(X_train, y_train).decision_function(X_test)
for order in (2, 4, 6):
    result = ct.audit_scores(scores, y_test, positive="malignant", threshold=0, order=order)
    worst = result["model"].worst_case
    print(f"{worst.assumes}: at worst {worst.estimate:.1%}, with a limit of {worst.limit:.1%}")
