"""How far can two classes drift before a rule's worst-case error passes 20%?"""

import cantelli as ct

classes = ct.ClassMoments(
    [[0, 0], [7, 3]], [[[1, 0.3], [0.3, 1]], [[2, -0.4], [-0.4, 1]]], labels=["pass", "fail"]
)
rules = {"minimax": ct.rules.minimax(classes), "qda": ct.rules.qda(classes)}

print("Shift  Scale  minimax      qda  Bayes error")
for drift in ct.Drift(), ct.Drift(0.5), ct.Drift(1), ct.Drift(1, scale=1.25):
    bounds = [ct.worst_case_error(rule, classes, drift=drift) for rule in rules.values()]
    bounds.append(ct.worst_case_bayes_error(classes, drift=drift))
    assert all(bound.verify() for bound in bounds)
    cells = drift.shift, drift.scale, *map(float, bounds)
    print("{:5.2f}  {:5.2f}  {:7.1%}  {:7.1%}  {:11.1%}".format(*cells))

print()
for name, rule in rules.items():
    shift = ct.drift_tolerance(rule, classes, max_error=0.2)
    print(f"{name} keeps to 20% while each mean moves by up to {shift:.2f} deviations.")
