"""Which source concepts a map covers."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import polars as pl

from scoring.errors import InputError
from scoring.terminology import Terminology

FREE_FORM_TYPES = ("Text", "Date", "ICD")  # MDS items that are answered with a name, a date or a diagnosis


@dataclass(frozen=True)
class ScopeGroup:
    key: str
    label: str
    codes: tuple[str, ...]
    default: bool


def _property(name: str) -> pl.Expr:
    entry = pl.element().struct
    return pl.col("properties").list.eval(entry["value"].filter(entry["name"] == name)).list.first()


_DEFAULT = "default"
# An item falls in the first group that takes it.
_MDS_GROUPS = {
    "control": ("Control items", _property("group") == "Control"),
    "calc": ("Calculated items", _property("group") == "Calc"),
    "filler": ("Filler items", _property("group") == "Filler"),
    "section-s": ("Section S: state items", _property("section") == "S"),
    "section-v": ("Section V: care area assessment summary", _property("section") == "V"),
    "section-x": ("Section X: correction request", _property("section") == "X"),
    "section-z": ("Section Z: assessment administration", _property("section") == "Z"),
    "free-form": ("Text, date and diagnosis code items", pl.col("tag").is_in(FREE_FORM_TYPES)),
    _DEFAULT: ("Coded, checklist and clinical number items", pl.lit(True)),
}


def scope_groups(source: Terminology, roots: Sequence[str] = ()) -> list[ScopeGroup]:
    """The active concepts under `roots`, split into the group that a new map covers and those that it can opt in to."""
    concepts = source.concepts.filter(source.scope(roots))
    if source.info.format != "mds":
        return [ScopeGroup(_DEFAULT, "Active concepts", tuple(concepts["code"]), default=True)]
    key = pl.coalesce(pl.when(rule).then(pl.lit(key)) for key, (_, rule) in _MDS_GROUPS.items())
    members = dict(concepts.group_by(key.alias("key")).agg("code").iter_rows())
    groups = [
        ScopeGroup(key, label, tuple(members[key]), default=key == _DEFAULT)
        for key, (label, _) in _MDS_GROUPS.items()
        if key in members
    ]
    return sorted(groups, key=lambda group: not group.default)


def source_scope(source: Terminology, include: Collection[str] = (), roots: Sequence[str] = ()) -> list[str]:
    """The codes of the default group and of the groups named in `include`, in code order."""
    if unknown := set(include) - set(_MDS_GROUPS):
        raise InputError(f"There is no group of items called {min(unknown)}. Choose from {', '.join(_MDS_GROUPS)}.")
    chosen = [group for group in scope_groups(source, roots) if group.default or group.key in include]
    return sorted(code for group in chosen for code in group.codes)
