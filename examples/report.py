"""Write an audit's page, and draw one of its plots on axes of your own."""

from matplotlib.figure import Figure
from sklearn.datasets import load_breast_cancer

import cantelli as ct

data = load_breast_cancer(as_frame=True)
result = ct.audit(data.data, data.target_names[data.target])
page = result.to_html("report.html")

figure = Figure(figsize=(7.2, 3.6), layout="constrained")
ax = result.plot_scores(figure.add_subplot(), rule="lda")
ax.spines[["top", "right"]].set_visible(False)
ax.set_xlabel("LDA's score on held-out rows (the dashed line is the cut-off)")
figure.savefig("scores.png", dpi=160)

print(f"Wrote report.html, of {len(page) // 1000} kB, and scores.png.")
