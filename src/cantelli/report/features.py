"""The best features, a line for each."""

from cantelli.decisions.pairwise import PairwiseRanking
from cantelli.decisions.ranked import Ranking
from cantelli.report.ranking import long_tails
from cantelli.report.tables import Part, Row, Table, auc_cells, error_cells
from cantelli.report.words import level, printable

_TOP = 20


def parts(ranking: Ranking | PairwiseRanking) -> list[Part]:
    titles = ["AUC if\nGaussian", "\nat worst"]
    if isinstance(ranking, Ranking):
        titles += ["Bayes error\nat worst", "\nlimit"][: 1 + (ranking.counts is not None)]
    table = Table("\nFeature", [], titles)
    for index in ranking.order[:_TOP].tolist():
        cells = [printable(ranking.features[index]), *auc_cells(ranking.auc.at(index))[:2]]
        if isinstance(ranking, Ranking):
            cells += error_cells(ranking.bayes.at(index))[1:]
        table.rows.append(Row(cells))

    some = f"These are the best {_TOP} of {len(ranking)}. " * (len(ranking) > _TOP)
    text = (
        f"{some}Each feature is judged alone and in sample, by its mean and deviation in each "
        "class. Its AUC is the chance that it puts rows of two classes in the right order: "
        "1 is perfect, and a coin gets 0.5."
    )
    return [f"{text} {_order(ranking)}", table]


def _order(ranking: Ranking | PairwiseRanking) -> str:
    if isinstance(ranking, PairwiseRanking):
        return (
            "It is averaged over all pairs of classes, weighted by their priors. These are "
            "estimates without limits, and lean high when rows are few."
        )
    text = "The order is that of the worst-case Bayes error."
    if ranking.counts is None:
        return text
    return (
        f"{text} Only its {level(ranking.setting.confidence)} limit allows for sampling error, "
        f"and for picking the best of many.{long_tails(ranking, _TOP)}"
    )
