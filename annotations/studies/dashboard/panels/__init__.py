"""The dashboard's sections and their panels. A new panel is one function and one name here."""

from annotations.studies.dashboard.panels import accuracy, agreement, decisions

SECTIONS = {
    "overview": [accuracy.roc, accuracy.leading_auc, agreement.kappa, agreement.raters],
    "agreement": [
        agreement.coefficients,
        agreement.kappa_map,
        agreement.confusion,
        agreement.over_time,
        agreement.raters,
    ],
    "accuracy": [
        *(accuracy.roc, accuracy.precision_recall, accuracy.auc, accuracy.distribution, accuracy.no_path),
        *(accuracy.brackets, accuracy.disagreements),
    ],
    "decisions": [decisions.thresholds, decisions.weights, decisions.best_unrated, decisions.needed],
}
PANELS = {panel.key: panel for panels in SECTIONS.values() for panel in panels}
