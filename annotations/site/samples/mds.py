"""Sample MDS 3.0 items, simulated assessments on them, and model-labelled links to the ICF."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from itertools import takewhile
from pathlib import Path
from random import Random

import yaml

from annotations.site.samples.files import DATA, outline, write_csv

SKIPPED, NOT_ASSESSED = "^", "-"
NOT_ASSESSED_SHARE = 0.02
# How much abler than on admission a resident is hoped to be, and is at discharge, on a scale of 0 to 1.
_RECOVERY = {"2": 0.3, "3": 0.2}


@dataclass(frozen=True)
class _Item:
    code: str
    label: str
    type: str
    answers: dict[str, str]  # from the most able to the least
    prevalence: float | None  # of any answer but the first, where frailty does not decide it
    range: list[int]
    asked_if: str
    recovery: float

    @property
    def section(self) -> str:
        return "".join(takewhile(str.isalpha, self.code))


@dataclass(frozen=True)
class SampleDecision:
    item: str
    target: str | None  # None for a no-map
    predicate: str
    no_map_reason: str
    comment: str


def write_mds(folder: Path) -> Path:
    """Write itm_mstr.csv and itm_val.csv into a subfolder, and return that."""
    folder = folder / "sample-mds"
    items = list(enumerate(_items(), start=1))
    write_csv(
        folder / "itm_mstr.csv",
        ("itm_mstr_key", "itm_srt_id", "itm_id", "itm_shrt_label", "itm_sect_label", "itm_grp_cd", "itm_type_cd"),
        ((key, key, item.code, item.label, item.section, "Asmt", item.type) for key, item in items),
    )
    write_csv(
        folder / "itm_val.csv",
        ("itm_mstr_key", "val_srt_id", "itm_id", "val_id", "val_txt"),
        (
            (key, order, item.code, *answer)
            for key, item in items
            for order, answer in enumerate(item.answers.items(), start=1)
        ),
    )
    return folder


def write_assessments(path: Path, count: int = 200, seed: int = 0) -> Path:
    """Write a simulated assessment for each resident, whose answers all follow from one degree of frailty."""
    random = Random(seed)
    rows = ([f"SAMPLE-{number:04}", *_assessment(random).values()] for number in range(1, count + 1))
    return write_csv(path, ["resident", *(item.code for item in _items())], rows)


def curator_decisions() -> list[SampleDecision]:
    """Model-labelled decisions on some of the items, which leave the rest for a visitor."""
    return [
        SampleDecision(item, target, f"skos:{match}Match", "", "".join(comment))
        if match
        else SampleDecision(item, None, "", target, "".join(comment))
        for _, (item, target, match, *comment) in outline("decisions.txt")
    ]


@cache
def _items() -> list[_Item]:
    items = [
        _Item(
            code + suffix,
            f"{label}: {occasion}" if occasion else label,
            scale["type"],
            scale.get("answers", {}),
            scale.get("prevalence"),
            scale.get("range", []),
            scale.get("asked_if", ""),
            _RECOVERY.get(suffix, 0),
        )
        for scale in yaml.safe_load((DATA / "mds.yaml").read_text(encoding="utf-8"))
        for code, label in scale["items"].items()
        for suffix, occasion in scale.get("occasions", {"": ""}).items()
    ]
    return sorted(items, key=lambda item: item.code)


def _assessment(random: Random) -> dict[str, str]:
    frailty = random.betavariate(2, 2.5)
    # Mobility and self-care items (sections G and GG) are what most residents are admitted for.
    burden = {item.section: frailty * (1.2 if item.section[0] == "G" else 0.7) for item in _items()}
    given: dict[str, str] = {}
    for item in _items():
        if item.asked_if and given[item.asked_if] != "1":
            given[item.code] = SKIPPED
        elif item.section != "A" and random.random() < NOT_ASSESSED_SHARE:
            given[item.code] = NOT_ASSESSED
        else:
            given[item.code] = _answer(item, burden[item.section], random)
    return given


def _answer(item: _Item, burden: float, random: Random) -> str:
    if item.type == "Date":
        return f"{date(2019, 1, 1) + timedelta(days=random.randrange(365)):%Y%m%d}"
    if item.range:
        return str(random.randint(*item.range))
    codes = list(item.answers)
    if item.prevalence is not None:
        return random.choice(codes[1:]) if random.random() < item.prevalence else codes[0]
    level = int(random.gauss(burden - item.recovery, 0.12) * len(codes))
    return codes[min(max(level, 0), len(codes) - 1)]
