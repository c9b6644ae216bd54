"""From any reader's draft to a sound terminology: tidy names, no dangling edge, no cycle."""

from collections.abc import Mapping

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components

from scoring.errors import InputError
from scoring.io import limits
from scoring.io.report import Report
from scoring.io.terminologies.draft import GENUS, MANY_MISSING_PARENTS, SCALARS, Draft
from scoring.io.terminologies.identity import identify
from scoring.terminology import CONCEPT_SCHEMA, EDGE_SCHEMA, EdgeKind, Hierarchy, Terminology
from scoring.terminology.groups import SUBTREE_GROUPS
from scoring.terminology.hierarchy import Positions

_DEFAULTS = dict.fromkeys(SCALARS, "") | {"active": True, "residual": False, "frequency": None}
_NAME_FIELDS = ("preferred", "synonyms", "related_names")
_RESIDUAL_LABEL = r"(?i)\b(?:other specified|unspecified|not elsewhere classified|not otherwise specified)\b"
_RESIDUAL_ICF_CODE = r"^[bsde]\d{2,}[89]$"  # whatever the language
_XREF_PREFIXES = {
    r"(?i)^(?:SNOMED[-_ ]?(?:CT)?\w*|SCT(?:ID)?):": "SCTID:",
    "^(?:MSH|MeSH):": "MESH:",
    "^UMLS_CUI:": "UMLS:",
}


def assemble(draft: Draft, checksum: str, report: Report) -> Terminology:
    concepts = _filled(draft.concepts, _DEFAULTS).with_columns(_tidy(pl.col("label"))).sort("code")
    report.warn_about("Concepts without a name, kept under their code", concepts.filter(label="")["code"])
    info = identify(draft.info, concepts["code"])
    residual = (
        pl.col("code").str.contains(_RESIDUAL_ICF_CODE)
        if info.prefix == "ICF"
        else pl.col("label").str.contains(_RESIDUAL_LABEL)
    )
    concepts = concepts.with_columns(
        label=pl.when(pl.col("label") == "").then("code").otherwise("label"), residual=pl.col("residual") | residual
    )
    edges, hierarchy = _sound_edges(draft.edges, concepts["code"], report)
    concepts = _with_groups(_with_lists(concepts, draft.values), hierarchy)
    return Terminology(info, concepts.select(CONCEPT_SCHEMA.names()).rechunk(), edges, checksum)


def _tidy(text: pl.Expr) -> pl.Expr:
    return text.str.replace_all(r"[\s\x00]{2,}|[^\S ]|\x00", " ").str.strip_chars()


def _with_lists(concepts: pl.DataFrame, values: pl.DataFrame) -> pl.DataFrame:
    """Gather each list. A name stays only in the first of label, preferred, synonyms and related names that has it."""
    concepts = concepts.with_row_index("at")
    known = values.lazy().join(concepts.lazy().select("code", "label", "at"), on="code", maintain_order="left")
    is_name, value = pl.col("field").is_in(_NAME_FIELDS), pl.col("value")
    tidy = known.with_columns(_tidy(value)).filter(value != "", ~is_name | (value != pl.col("label")))
    fields = tidy.drop("code", "label").collect().partition_by("field", as_dict=True)
    if names := [fields.pop((name,)) for name in _NAME_FIELDS if (name,) in fields]:
        distinct = pl.concat(names).filter(pl.struct("at", "value").is_first_distinct())
        fields |= distinct.partition_by("field", as_dict=True)
    xref = value
    for pattern, prefix in _XREF_PREFIXES.items():
        xref = xref.str.replace(pattern, prefix)
    members = {
        "xrefs": xref,
        "answers": pl.struct(code="key", text="value"),
        "properties": pl.struct(name="key", value="value"),
    }
    for (name,), rows in fields.items():
        listed = rows.select("at", members.get(name, value).alias(name))
        lists = (listed if name in _NAME_FIELDS else listed.unique(maintain_order=True)).group_by("at").agg(name)
        concepts = concepts.join(lists, on="at", how="left", maintain_order="left")
    return _filled(concepts, {name: [] for name, kind in CONCEPT_SCHEMA.items() if kind.is_nested()})


def _filled(concepts: pl.DataFrame, defaults: Mapping[str, object]) -> pl.DataFrame:
    """With each default wherever its column is empty or missing."""
    fillers = {name: pl.lit(default, CONCEPT_SCHEMA[name]) for name, default in defaults.items()}
    return concepts.with_columns(
        pl.col(name).fill_null(filler) if name in concepts else filler.alias(name) for name, filler in fillers.items()
    )


def _sound_edges(edges: pl.DataFrame, codes: pl.Series, report: Report) -> tuple[pl.DataFrame, Hierarchy]:
    position = codes.to_frame("code").with_row_index("at").cast({"at": pl.Int64})
    for end in ("source", "target"):
        edges = edges.join(position.rename({"code": end, "at": f"{end}_at"}), on=end, how="left")
    is_a = pl.col("kind") == EdgeKind.IS_A.value
    dangles = pl.col("source_at").is_null() | pl.col("target_at").is_null()
    dangling = edges.filter(dangles).unique().sort("source", "target")
    report.warn_about("Dangling parents, which are not in the release, left out", _arrows(dangling.filter(is_a)))
    if (missing := dangling.filter(is_a)["target"].n_unique()) >= MANY_MISSING_PARENTS:
        report.warn(f"{missing:,} parents are missing. The file may be cut short, or be one part of a larger release.")
    report.warn_about("Other links to codes that are not in the release, left out", _arrows(dangling.filter(~is_a)))
    edges = edges.filter(~dangles).sort("source_at", "target_at", "type", "kind")
    edges = edges.with_columns(pl.col("type").replace(GENUS, "is a"), is_genus=pl.col("type") == GENUS)
    edges = edges.filter(pl.struct("source_at", "target_at", "type").is_first_distinct())
    upward = edges.filter(is_a)
    children, parents = upward["source_at"].to_numpy(), upward["target_at"].to_numpy()
    closing = _closing_cycles(len(codes), children, parents)
    report.warn_about("Parent links that close a cycle, left out", _arrows(upward.filter(closing)))
    hierarchy = Hierarchy(len(codes), children[~closing], parents[~closing])
    if hierarchy.depth.max() > limits.HIERARCHY_DEPTH:
        raise InputError(f"The hierarchy is deeper than the limit of {limits.HIERARCHY_DEPTH:,} levels.")
    unwanted = closing.copy()
    if (genera := upward["is_genus"].to_numpy()).any():
        unwanted[genera] |= _are_implied(hierarchy, children[genera], parents[genera])
    sound = pl.concat([upward.filter(~unwanted), edges.filter(~is_a, pl.col("source_at") != pl.col("target_at"))])
    return sound.select(EDGE_SCHEMA.names()).rechunk(), hierarchy


def _are_implied(hierarchy: Hierarchy, children: Positions, parents: Positions) -> NDArray[np.bool_]:
    """Whether each parent is also above another parent of its child. Such a shortcut would shorten every path."""
    above_parents = hierarchy.parents[children] @ (hierarchy.ancestors > 1)
    return np.asarray(above_parents[np.arange(len(children)), parents], dtype=np.bool_)


def _arrows(edges: pl.DataFrame) -> pl.Series:
    return edges["source"] + " → " + edges["target"]


def _closing_cycles(size: int, children: Positions, parents: Positions) -> NDArray[np.bool_]:
    """The is-a edges to drop: within a cycle, those that lead away from the roots. Every concept keeps its way up."""
    _, component = connected_components(Hierarchy(size, children, parents).parents.astype(np.int8), connection="strong")
    cyclic: NDArray[np.bool_] = component[children] == component[parents]
    if not cyclic.any():
        return cyclic
    # A cycle with no way out has no root above it, so its first concept becomes one.
    _, firsts = np.unique(component, return_index=True)
    from_top = np.isin(children, np.delete(firsts, component[children[~cyclic]]))
    rank = Hierarchy(size, children[~from_top], parents[~from_top]).depth * size + np.arange(size)
    return cyclic & (rank[parents] >= rank[children])


def _with_groups(concepts: pl.DataFrame, hierarchy: Hierarchy) -> pl.DataFrame:
    group = pl.col("group")
    for position, code in concepts.filter(pl.col("code").is_in(list(SUBTREE_GROUPS))).select("at", "code").rows():
        below = pl.Series(hierarchy.subtree(np.array([position])))
        concepts = concepts.with_columns(
            group=pl.when(below & (group == "")).then(pl.lit(SUBTREE_GROUPS[code])).otherwise(group)
        )
    return concepts
