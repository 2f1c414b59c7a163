"""The minimax probability machine in scikit-learn: plain, tuned, with a kernel, as a detector."""

from sklearn.datasets import load_breast_cancer, make_moons
from sklearn.kernel_approximation import Nystroem
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.pipeline import make_pipeline

import cantelli as ct

data = load_breast_cancer(as_frame=True)
X, X_new, y, y_new = train_test_split(data.data, data.target_names[data.target], random_state=0)

# Units don't matter, so no scaler is needed.
model = ct.MinimaxClassifier().fit(X, y)
print(f"Breast cancer: {1 - model.score(X_new, y_new):.1%} of new rows are wrong.")
print(f"  Worst case, cross-fitted: {model.worst_case_error_:.1%}")
print(f"  Approximate 95% upper limit: {model.worst_case_limit_:.1%}")

detector = ct.MinimaxClassifier(false_alarm_rate=0.1, positive="malignant").fit(X, y)
alarms = detector.predict(X_new) == "malignant"
print("With the limit on false alarms held to 10%, on new rows:")
print(f"  False alarms: {alarms[y_new == 'benign'].mean():.1%}")
print(f"  Malignant found: {alarms[y_new == 'malignant'].mean():.1%}")

# No line parts two moons, but a hyperplane among kernel features does.
X, X_new, y, y_new = train_test_split(*make_moons(1000, noise=0.15, random_state=0), random_state=0)
kernel = make_pipeline(Nystroem(n_components=40, random_state=0), ct.MinimaxClassifier())
grid = {"nystroem__gamma": [0.3, 3], "minimaxclassifier__shrinkage": ["auto", 0.001]}
search = GridSearchCV(kernel, grid, cv=3).fit(X, y)
line = ct.MinimaxClassifier().fit(X, y)
print(f"Two moons: a line gets {1 - line.score(X_new, y_new):.1%} wrong,")
print(f"  and the kernel form {1 - search.score(X_new, y_new):.1%}.")
print(f"  Chosen: {search.best_params_}")
