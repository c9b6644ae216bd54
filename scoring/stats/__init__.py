"""Statistics of a rating study. Start from `agreement.agreement_figures` and `accuracy.accuracy_figures`."""
