"""The labelled tasks on which the default ranker is fitted and measured."""

import os
import random
import sys
import zlib
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from scoring.io.terminologies import load_terminology
from scoring.mapping.families import chosen, family_numbers
from scoring.mapping.options import Feedback
from scoring.terminology import Concept, Edge, Terminology

HALVES = ("development", "test")  # errors are read on the first only


@dataclass(frozen=True)
class Task:
    name: str
    source: Terminology
    target: Terminology
    labels: pl.DataFrame  # source_code, target_code (null for a no-map), no_map_reason, half, fold, family_fold
    codes: list[str] | None = None

    def half(self, name: str) -> pl.DataFrame:
        """The labels of one of `HALVES`. Siblings stay together."""
        return self.labels.filter(half=name)


def reference_data() -> Path:
    return Path(
        os.environ.get("SIMWEB_REFERENCE_DATA") or sys.exit("Set SIMWEB_REFERENCE_DATA to the reference files.")
    )


def release(name: str) -> Terminology:
    return load_terminology(reference_data() / "terminologies" / name)


def gold(name: str) -> pl.DataFrame:
    return pl.read_csv(reference_data() / "gold" / name, separator="\t", infer_schema=False)


def labelled(
    name: str, source: Terminology, target: Terminology, links: pl.DataFrame, codes: list[str] | None = None
) -> Task:
    items = chosen(source, codes)
    heads = items["code"].gather(family_numbers(items))
    splits = pl.DataFrame(
        {
            "source_code": items["code"],
            "half": [HALVES[zlib.crc32(code.encode()) >> 8 & 1] for code in heads],
            "fold": [zlib.crc32(code.encode()) >> 12 & 0xFF for code in items["code"]],
            "family_fold": [zlib.crc32(code.encode()) >> 12 & 0xFF for code in heads],
        }
    )
    return Task(name, source, target, links.join(splits, on="source_code", maintain_order="left"), codes)


def feedback(labels: pl.DataFrame) -> Feedback:
    linked = pl.col("target_code").is_not_null()
    no_maps = labels.filter(~linked).select("source_code", pl.col("no_map_reason").fill_null(""))
    return Feedback(labels.filter(linked).select("source_code", "target_code").rows(), (), no_maps.rows())


def _with_no_maps(codes: pl.Series, links: pl.DataFrame) -> pl.DataFrame:
    every = pl.DataFrame({"source_code": codes}).join(links, on="source_code", how="left", maintain_order="left")
    return every.with_columns(no_map_reason=pl.lit(""))


def mds() -> Task:
    return labelled("MDS to ICF", release("mds-2019"), release("icf.owl"), gold("mds-icf-links.tsv"))


def bare_mds() -> Task:
    """The MDS as a table of codes and labels, which is all that many instruments come with."""
    task = mds()
    concepts = task.source.concepts.with_columns(pl.col("answers").list.head(0), wording=pl.lit(""), section=pl.lit(""))
    return replace(
        task,
        name="MDS labels alone to ICF",
        source=replace(task.source, concepts=concepts, checksum=f"bare {task.source.checksum}"),
    )


def written_items() -> Task:
    """Model-written, model-labelled items from home care, self-report, paediatrics and the bedside.

    Without them the weights would learn the MDS's own mix of topics, in which devices and services loom large.
    """
    table = pl.read_csv(Path(__file__).with_name("mapping_items.tsv"), separator="\t", infer_schema=False)
    table = table.with_columns(source_code=pl.int_range(pl.len()).cast(pl.String).str.zfill(3))
    links = table.select("source_code", target_code=pl.col("categories").str.split(" "), no_map_reason=pl.lit(""))
    source = Terminology.of(Concept(*row) for row in table.select("source_code", "label").rows())
    return labelled("Other items to ICF", source, release("icf.owl"), links.explode("target_code", empty_as_null=False))


def anatomy() -> Task:
    source = release("anatomy-mouse.owl")
    links = _with_no_maps(chosen(source, None)["code"], gold("anatomy-links.tsv"))
    return labelled("OAEI Anatomy", source, release("anatomy-human.owl"), links)


def hpo_to_snomed() -> Task:
    """HPO terms that cite SNOMED CT, with the citations hidden. Most of the cited concepts are not in the subset."""
    source, target = release("hpo-2020.obo.gz"), release("snomed-2015-subset.zip")
    cited = (
        source.concepts.filter("active")
        .select(source_code="code", target_code="xrefs")
        .explode("target_code", empty_as_null=False)
    )
    cited = cited.with_columns(pl.col("target_code").str.extract(r"^SCTID:(\d+)$")).drop_nulls()
    codes = cited["source_code"].unique().sort()
    links = _with_no_maps(codes, cited.filter(pl.col("target_code").is_in(chosen(target, None)["code"].implode())))
    source, target = (
        replace(
            side, concepts=side.concepts.with_columns(pl.col("xrefs").list.head(0)), checksum=f"uncited {side.checksum}"
        )
        for side in (source, target)
    )
    return labelled("HPO to SNOMED CT", source, target, links, codes.to_list())


def local_codes() -> Task:
    """A short list of labels with no synonyms and no hierarchy, like a hospital's own codes. Half have a target."""
    task = hpo_to_snomed()
    linked = task.labels.drop_nulls("target_code")
    unlinked = task.labels.filter(pl.col("target_code").is_null()).sample(len(linked), seed=0)
    labels = pl.concat([linked, unlinked])
    source = Terminology.of(Concept(code, task.source[code].label) for code in labels["source_code"].unique().sort())
    return Task("HPO labels alone to SNOMED CT", source, task.target, labels)


def drawn_twice(name: str, file: str, roots: list[str]) -> Task:
    """Two terminologies drawn at random from one, so that every equivalent is known and nobody has to label it.

    Each has 70% of the concepts and 80% of the is-a edges between them. A concept goes by one of its names and a
    quarter of the others, and is defined on one side at most. Acronyms are left out: here they would never mislead.
    """
    whole, chance = release(file), random.Random(0)
    rows = whole.concepts.filter(whole.scope(roots)).select("code", "label", "synonyms", "definitions").rows()
    edges = whole.edges.filter(kind="is_a").select("source", "target").rows()
    defined_on = {code: chance.choice("abcd") for code, *_ in rows}

    def draw(side: str) -> tuple[dict[str, str], Terminology]:
        codes, concepts = {}, []
        for code, label, synonyms, definitions in rows:
            if chance.random() < 0.7:
                names = [label, *(name for name in synonyms if not name.isupper())]
                chance.shuffle(names)
                codes[code] = side + code.replace(":", "")
                others = [name for name in names[1:] if chance.random() < 0.25]
                defined = definitions if defined_on[code] == side else []
                concepts.append(Concept(codes[code], names[0], synonyms=others, definitions=defined))
        kept = [Edge(codes[a], codes[b]) for a, b in edges if a in codes and b in codes and chance.random() < 0.8]
        return codes, Terminology.of(concepts, kept)

    (ours, source), (theirs, target) = draw("a"), draw("b")
    links = {"source_code": list(ours.values()), "target_code": [theirs.get(code) for code in ours]}
    return labelled(name, source, target, pl.DataFrame(links).with_columns(no_map_reason=pl.lit("")))


def exam_phrases() -> Task:
    """Findings as clinicians wrote them: a flat list that says one thing in many ways. No weights are fitted on it."""
    target, codes = release("hpo-2025.obo.gz"), {}
    lines = (reference_data() / "gold" / "physical-exams.pubtator").read_text(encoding="utf-8").splitlines()
    for _, _, _, text, kind, code in (cells for line in lines if len(cells := line.split("\t")) == 6):
        if kind == "Present" and code in target and len(text) < 45:
            codes.setdefault(text.lower(), code)
    phrases = [Concept(f"{number:05}", text) for number, text in enumerate(codes)]
    links = {"source_code": [phrase.code for phrase in phrases], "target_code": list(codes.values())}
    return labelled(
        "Exam phrases to HPO",
        Terminology.of(phrases),
        target,
        pl.DataFrame(links).with_columns(no_map_reason=pl.lit("")),
    )


def linking_tasks() -> list[Task]:
    return [mds(), bare_mds(), written_items()]


def matching_tasks() -> list[Task]:
    heart_nerves_and_gut = ["HP:0001626", "HP:0000707", "HP:0025031"]
    return [
        anatomy(),
        hpo_to_snomed(),
        local_codes(),
        drawn_twice("HPO drawn twice", "hpo-2025.obo.gz", heart_nerves_and_gut),
        drawn_twice("SNOMED CT findings drawn twice", "snomed-2015-subset.zip", ["404684003"]),
    ]
