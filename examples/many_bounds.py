"""Bound the chance of a collision at every step of many planned paths, in one call."""

import numpy as np

import cantelli as ct

RADIUS, ALLOWED = 1.0, 0.01

# Each path passes an obstacle at the origin at its own distance, ever less sure of its position.
clearances, times = np.linspace(1.2, 4, 200), np.linspace(0, 1, 100)
means = np.stack(np.broadcast_arrays(10 * times - 5, clearances[:, None]), axis=-1)
covariances = (0.01 + 0.04 * times)[:, None, None] * np.array([[2, 0.5], [0.5, 1]])

# A collision is RADIUS**2 - |x|**2 >= 0.
risks = ct.worst_case_probabilities(-np.eye(2), [0, 0], RADIUS**2, means, covariances)
worst = risks.max(axis=1)
closest = np.argmax(worst <= ALLOWED)
print(f"{risks.size:,} bounds, for {len(clearances)} paths of {len(times)} steps.")
print(f"A clearance of {clearances[closest]:.2f} keeps each step's risk to {worst[closest]:.2%}.")
