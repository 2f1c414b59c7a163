"""Bound a black box: by refitting it, as it was trained, and from its scores alone."""

from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.model_selection import train_test_split

import cantelli as ct

data = load_breast_cancer()
X, y = data.data, data.target_names[data.target]
trees = GradientBoostingClassifier(n_estimators=20, learning_rate=0.3, random_state=0)

print(ct.audit(X, y, model=trees), end="\n\n")

X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.5, random_state=0)
trees.fit(X_train, y_train)
held_out = ct.audit(X_test, y_test, model=trees, refit=False)["model"].held_out
print(f"As trained: an error of {held_out.estimate:.1%}, with a limit of {held_out.limit:.1%}")

scores = trees.decision_function(X_test)
for order in (2, 4, 6):
    result = ct.audit_scores(scores, y_test, positive="malignant", threshold=0, order=order)
    worst = result["model"].worst_case
    print(f"{worst.assumes}: at worst {worst.estimate:.1%}, with a limit of {worst.limit:.1%}")
