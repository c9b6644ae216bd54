"""Write a seeded, made-up RF2 release as large as SNOMED CT: `python -m benchmarks.synthetic_rf2 OUT.zip`."""

import argparse
import zipfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.clinical_words import REWORDINGS, draw, terms
from scoring.io.terminologies.rf2 import FULLY_SPECIFIED_NAME, GB_ENGLISH, IS_A, PREFERRED, ROOT, US_ENGLISH
from scoring.terminology.sctid import with_check_digit

SNOMED_SIZE = 370_000
_ROWS_PER_CONCEPT = 1_200_000 / SNOMED_SIZE  # of descriptions, and of relationships
_RETIRED_SHARE, _DEFINED_SHARE, _SECOND_PARENT_SHARE, _HUB_SHARE = 0.1, 0.03, 0.45, 0.03
_SYNONYM, _DEFINITION, _ACCEPTABLE = 900000000000013009, 900000000000550004, 900000000000549004
_SAME_AS, _INFERRED = 900000000000527005, 900000000000011006

# Each branch's tag, share of the concepts, and the templates of its terms.
_BRANCHES = {
    "disorder": (0.24, "{disease}|{quality} {disease}|{lesion} of {site}|{quality} {lesion} of {side} {site}|"
                       "{name} syndrome|{quality} {disease} due to {disease}|{lesion} of {part} of {site}|"
                       "{disease} with {lesion} of {site}"),
    "finding": (0.10, "{site} {lesion}|{side} {site} {lesion}|{name} sign|{quality} {site} {part} {lesion}"),
    "procedure": (0.17, "{operation}|{action} of {site}|{way} {action} of {lesion} of {site}|"
                        "{way} {operation} with {device}|{name} operation"),
    "body structure": (0.11, "{site} structure|{part} of {site}|structure of {side} {part} of {site}"),
    "organism": (0.10, "{genus}|{genus} {species}"),
    "substance": (0.08, "{drug}|{genus} antigen|{drug} and {drug}"),
    "product": (0.07, "{drug} {dose} {form}"),
    "observable entity": (0.05, "{measure} of {site}|{drug} {measure}|{name} {measure}"),
    "physical object": (0.04, "{site} {device}|{name} {device}"),
    "morphologic abnormality": (0.02, "{quality} {lesion}|{quality} {quality} {lesion}"),
    "qualifier value": (0.02, "{way} {side} approach|{name} technique"),
}  # fmt: skip
# Each attribute's name, the branches that have it, and the branch of its values.
_ATTRIBUTES = [
    ("finding site", ["disorder", "finding"], "body structure"),
    ("associated morphology", ["disorder", "finding"], "morphologic abnormality"),
    ("causative agent", ["disorder"], "organism"),
    ("procedure site", ["procedure"], "body structure"),
    ("method", ["procedure"], "qualifier value"),
    ("has active ingredient", ["product"], "substance"),
]


def _ids(count: int, partition: int) -> np.ndarray:
    return with_check_digit((np.arange(count) + 2_000_000) * 100 + partition)


def _concepts(size: int, random: np.random.Generator) -> pl.DataFrame:
    """Active concepts, with the root first and each branch's top concept ahead of its members."""
    frames = [pl.DataFrame({"term": ["synthetic concept"], "tag": "root"})]
    frames.append(pl.DataFrame({"term": ["attribute", *(name for name, _, _ in _ATTRIBUTES)], "tag": "attribute"}))
    for tag, (share, templates) in _BRANCHES.items():
        frames.append(
            pl.DataFrame({"term": [tag, *terms(templates.split("|"), int(size * share), random)], "tag": tag})
        )
    concepts = pl.concat(frames).head(size)
    return concepts.with_columns(id=pl.Series([ROOT, *random.permutation(_ids(concepts.height - 1, 0))]))


def _parents(ids: np.ndarray, random: np.random.Generator) -> pl.DataFrame:
    """A random recursive tree, whose depth grows as ln n, with a few very wide hubs near its top.

    A second parent is a sibling of the first, which keeps a concept's ancestors to a few dozen, as in SNOMED CT.
    """
    own = np.arange(len(ids))
    reach = np.where(random.random(len(ids)) < _HUB_SHARE, np.minimum(own, 3), own)
    first = (reach * random.random(len(ids))).astype(int)
    _, eldest, family = np.unique(first, return_index=True, return_inverse=True)
    second = eldest[family][first]
    twice = (random.random(len(ids)) < _SECOND_PARENT_SHARE * 2) & (second != first)
    sources, targets = np.r_[ids, ids[twice]], np.r_[ROOT, ids[first[1:]], ids[second[twice]]]
    return pl.DataFrame({"sourceId": sources, "destinationId": targets}).with_columns(typeId=pl.lit(IS_A, pl.Int64))


def _relationships(concepts: pl.DataFrame, random: np.random.Generator) -> pl.DataFrame:
    branches = {tag: concepts.filter(tag=tag)["id"] for tag in ["attribute", *_BRANCHES]}
    frames = [_parents(ids.to_numpy(), random) for ids in branches.values()]
    holders = [pl.concat(branches[tag] for tag in tags) for _, tags, _ in _ATTRIBUTES]
    each = (concepts.height * _ROWS_PER_CONCEPT - sum(map(len, frames))) / sum(map(len, holders))
    for (_, _, values), ids, type_id in zip(_ATTRIBUTES, holders, branches["attribute"][1:], strict=True):
        count = round(len(ids) * each)
        ends = {"sourceId": random.choice(ids, count), "destinationId": draw(branches[values], count, random)}
        frames.append(pl.DataFrame(ends).with_columns(typeId=pl.lit(type_id, pl.Int64)))
    return pl.concat(frames)


def _descriptions(concepts: pl.DataFrame, total: int) -> pl.DataFrame:
    term = pl.col("term")
    reworded = term.str.replace_many(REWORDINGS)
    wordings = [
        reworded,
        term.str.replace(r"^(.+?) of (.+)$", "$2 $1"),
        reworded.str.replace(r"^(\S+) (.+)$", "$2, $1"),
        term + " NOS",
    ]

    def described(text: pl.Expr, type_id: int, acceptability: int) -> pl.DataFrame:
        capitalised = text.str.head(1).str.to_uppercase() + text.str.slice(1)
        return concepts.select(conceptId="id", typeId=type_id, term=capitalised, acceptabilityId=acceptability)

    full = described(pl.format("{} ({})", term, "tag"), FULLY_SPECIFIED_NAME, PREFERRED)
    rows = pl.concat(
        [full, described(term, _SYNONYM, PREFERRED), *(described(text, _SYNONYM, _ACCEPTABLE) for text in wordings)]
    )
    rows = rows.unique(["conceptId", "term"], keep="first", maintain_order=True).head(total)
    return rows.with_columns(id=_ids(rows.height, 1))


def _members(rows: pl.DataFrame, random: np.random.Generator) -> pl.DataFrame:
    digits = random.bytes(16 * rows.height).hex()
    plain = pl.Series([digits[at : at + 32] for at in range(0, len(digits), 32)])
    return rows.with_columns(id=plain.str.replace("(.{8})(.{4})(.{4})(.{4})", "$1-$2-$3-$4-"))


def write_release(path: Path, size: int = SNOMED_SIZE, seed: int = 0) -> None:
    """About `size` active concepts, and 3.2 descriptions and relationships for each."""
    random = np.random.default_rng(seed)
    active = _concepts(size, random)
    successors = active.sample(fraction=_RETIRED_SHARE, seed=seed)
    retired = successors.with_columns(pl.col("term") + " unspecified", id=_ids(size + successors.height, 0)[size:])
    concepts = pl.concat([active.with_columns(active=1), retired.with_columns(active=0)])
    descriptions = _descriptions(concepts, round(size * _ROWS_PER_CONCEPT))
    defined = active.sample(fraction=_DEFINED_SHARE, seed=seed + 1)
    definitions = defined.select(
        id=_ids(descriptions.height + defined.height, 1)[descriptions.height :],
        conceptId="id",
        typeId=_DEFINITION,
        term=pl.format("A {} that presents as {}.", "tag", pl.col("term").str.replace_many(REWORDINGS)),
    )
    relationships = _relationships(active, random)
    language = pl.concat(
        descriptions.select(refsetId=dialect, referencedComponentId="id", acceptabilityId="acceptabilityId")
        for dialect in (US_ENGLISH, GB_ENGLISH)
    )
    history = retired.select(refsetId=_SAME_AS, referencedComponentId="id", targetComponentId=successors["id"])
    text_fields: list[str | pl.Expr] = [
        "conceptId",
        pl.lit("en").alias("languageCode"),
        "typeId",
        "term",
        pl.lit(900000000000448009).alias("caseSignificanceId"),
    ]
    files: dict[str, tuple[pl.DataFrame, Sequence[str | pl.Expr]]] = {
        "Terminology/sct2_Concept_Snapshot": (concepts, [pl.lit(900000000000074008).alias("definitionStatusId")]),
        "Terminology/sct2_Description_Snapshot-en": (descriptions, text_fields),
        "Terminology/sct2_TextDefinition_Snapshot-en": (definitions, text_fields),
        "Terminology/sct2_Relationship_Snapshot": (
            relationships.with_columns(
                id=_ids(relationships.height, 2),
                relationshipGroup=0,
                characteristicTypeId=_INFERRED,
                modifierId=900000000000451002,
            ),
            ["sourceId", "destinationId", "relationshipGroup", "typeId", "characteristicTypeId", "modifierId"],
        ),
        "Refset/Language/der2_cRefset_LanguageSnapshot-en": (_members(language, random), language.columns),
        "Refset/Content/der2_cRefset_AssociationSnapshot": (_members(history, random), history.columns),
    }
    with zipfile.ZipFile(path, "w") as archive:
        for name, (rows, fields) in files.items():
            state = pl.col("active") if "active" in rows else pl.lit(1).alias("active")
            table = rows.select(
                "id",
                pl.lit(20250101).alias("effectiveTime"),
                state,
                pl.lit(900000000000207008).alias("moduleId"),
                *fields,
            )
            text = table.write_csv(separator="\t", line_terminator="\r\n", quote_style="never")
            member = zipfile.ZipInfo(f"Synthetic/Snapshot/{name}_INT_20250101.txt")  # undated, so that a seed repeats
            archive.writestr(member, text, zipfile.ZIP_DEFLATED, compresslevel=1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--concepts", type=int, default=SNOMED_SIZE, help="1,000 or more")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    write_release(args.output, args.concepts, args.seed)


if __name__ == "__main__":
    main()
