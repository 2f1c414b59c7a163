"""Choose a marker and its cut-off from nothing but a table of n, mean and SD.

The table here summarises five features of the Wisconsin breast cancer data, which scikit-learn
ships. So the rows can be brought back at the end, to see how the figures held up.
"""

from sklearn.datasets import load_breast_cancer

import cantelli as ct

data = load_breast_cancer(as_frame=True)
features = ["worst perimeter", "worst concave points", "mean radius", "mean texture", "area error"]
rows, diagnosis = data.data[features], data.target_names[data.target]
groups = rows.groupby(diagnosis)

ranking = ct.rank_features(groups.mean(), groups.std(), counts=groups.size(), positive="malignant")
print(ranking)

best = next(iter(ranking))
values = rows[best.feature]
called = values > best.cutoff if best.direction == "above" else values < best.cutoff
print(
    f"\nOn the rows themselves, {best.feature} {best.direction} {best.cutoff:.4g} finds "
    f"{called[diagnosis == 'malignant'].mean():.1%} of the\nmalignant tumours. The table promised "
    f"at least {best.sensitivity.worst_case:.1%}, and {best.sensitivity.gaussian:.1%} if Gaussian."
)
