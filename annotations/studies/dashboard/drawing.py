"""From a study's figures to what its templates show."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from django.contrib.staticfiles import finders
from django.template.loader import render_to_string
from django.utils import timezone

from annotations.studies.dashboard.panels import SECTIONS
from annotations.studies.dashboard.panels.parts import Cell, Content, Panel, Scene, estimate
from annotations.studies.dashboard.results import headline_kappa


@dataclass(frozen=True)
class Drawn:
    panel: Panel
    content: Content

    @property
    def figure_id(self) -> str:
        return f"figure-{self.panel.key}"


def draw(scene: Scene, section: str) -> list[Drawn]:
    return [Drawn(panel, panel.draw(scene)) for panel in SECTIONS[section]]


def headlines(scene: Scene) -> dict[str, Cell]:
    accuracy = scene.results["accuracy"]
    kappa_name, kappa = headline_kappa(scene.results["agreement"])
    total = accuracy["pairs"] + accuracy["unrated"]
    return {
        f"AUC of {scene.titles[accuracy['reference']]}": estimate(accuracy["measures"][accuracy["reference"]]["auc"]),
        kappa_name: estimate(kappa),
        "Similar": estimate(accuracy["prevalence"], ".0%"),
        "Pairs that count": Cell(f"{accuracy['pairs']:,}", {}, hint=f"of {total:,}"),
        "Answers": Cell(f"{scene.results['agreement']['ratings']:,}", {}, hint="from all raters"),
    }


def _static_text(name: str) -> str:
    return Path(str(finders.find(name))).read_text(encoding="utf-8")


def report(scene: Scene) -> str:
    """One HTML file with every panel, which needs no server and no network."""
    assets = {
        "styles": ["app.css", "studies/dashboard/dashboard.css"],
        "plotly": ["plotly/plotly.min.js"],
        "charts": ["charts.js"],
    }
    context: dict[str, Any] = {
        "scene": scene,
        "study": scene.study,
        "now": timezone.now(),
        "headlines": headlines(scene),
        "sections": {name: draw(scene, name) for name in SECTIONS if name != "overview"},
        **{name: "\n".join(map(_static_text, files)) for name, files in assets.items()},
    }
    return render_to_string("studies/dashboard/report.html", context)
