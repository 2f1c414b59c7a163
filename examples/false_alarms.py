"""Set a residual detector's threshold from the noise's mean and covariance alone."""

import numpy as np
from scipy.special import chdtri

import cantelli as ct

RATE = 0.01

covariance = np.array([[1.0, 0.3, 0.0], [0.3, 2.0, 0.4], [0.0, 0.4, 0.5]])
classes = ct.ClassMoments([[0, 0, 0], [25, 10, 5]], [covariance] * 2, labels=["quiet", "fault"])
score = ct.Quadratic(np.linalg.inv(covariance), [0, 0, 0], 0)  # the chi-square statistic

guaranteed = ct.guaranteed_threshold(score, classes["quiet"], RATE)
print(f"Guaranteed threshold for {RATE:.0%}: {guaranteed.value:.1f}")
print(f"Its proof holds: {guaranteed.verify()}")

gaussian = chdtri(3, RATE)
roc = ct.worst_case_roc(score, classes, positive="fault", thresholds=[guaranteed.value, gaussian])
print(
    f"Gaussian threshold: {gaussian:.1f}\n\nThreshold  False alarms, at most  Detection, at least"
)
for row in zip(roc.thresholds, roc.false_positive_rate, roc.true_positive_rate, strict=True):
    print("{:9.1f}  {:21.1%}  {:19.1%}".format(*row))
print(f"\nAUC, at least: {roc.auc:.4f}")
