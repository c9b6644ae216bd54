"""The accuracy figures of docs/methods/similarity.md, from the reference data."""

import os
from pathlib import Path

import numpy as np
import polars as pl
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score

from scoring.io.notes import read_notes
from scoring.io.terminologies import load_terminology
from scoring.mentions import Finder, MentionOptions, find_mentions
from scoring.similarity import SimilarityOptions, build_contexts, discover, score_pairs

ROOTS = ("HP:0000118",)
METHODS = {"Default": {}, "`--lexical`": {"lexical": True}, "`--method paper`": {"method": "paper"}}


def with_halves(figure, *columns):
    """A figure on all rows, then on each of two random halves."""
    columns = [np.asarray(column) for column in columns]
    halves = np.array_split(np.random.default_rng(0).permutation(len(columns[0])), 2)
    first, second = (figure(*(column[half] for column in columns)) for half in halves)
    return f"{figure(*columns):.3f} ({first:.2f}, {second:.2f})"


def main():
    data = Path(os.environ["SIMWEB_REFERENCE_DATA"])
    hpo, medic = (load_terminology(data / "terminologies" / f"{name}.obo.gz") for name in ("hpo-2025", "medic-2017"))
    rated, umnsrs = (
        pl.read_csv(data / "gold" / f"{name}.tsv", separator="\t") for name in ("hpo-pairs", "umnsrs-similarity")
    )
    rated = rated.with_columns(similar=(pl.col("rater_1") != "no") & (pl.col("rater_2") != "no"))
    from_notes = rated.filter(found_by="notes")
    notes = read_notes(data / "notes" / "mtsamples.csv.gz").collect()
    chunks = [(notes, pl.concat(find_mentions(notes, Finder(hpo, MentionOptions(roots=ROOTS)))))]

    print("| Method | AUC | AUC of `note` alone | Recall at 1,000 | UMNSRS Spearman |\n|---|---|---|---|---|")
    for title, choices in METHODS.items():
        options = SimilarityOptions(roots=ROOTS, **choices)
        contexts = build_contexts(chunks.copy, hpo, options)
        scores = score_pairs(from_notes, hpo, contexts, options).fill_null(0)
        found = set(discover(hpo, contexts, options).pairs.select("code_a", "code_b").rows())
        recalled = [tuple(sorted(pair)) in found for pair in rated.filter("similar").select("code_a", "code_b").rows()]
        diseases = score_pairs(umnsrs, medic, None, SimilarityOptions(**choices))
        figures = [
            *(with_halves(roc_auc_score, from_notes["similar"], scores[column]) for column in ("score", "note")),
            with_halves(np.mean, recalled),
            with_halves(lambda x, y: spearmanr(x, y).statistic, diseases["score"], umnsrs["rating"]),
        ]
        print(f"| {title} | {' | '.join(figures)} |", flush=True)


if __name__ == "__main__":
    main()
