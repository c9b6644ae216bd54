"""How to ask for each page and endpoint so that it does its real work. The test of query counts shares this."""

import re
from urllib.parse import urlencode

from annotations.corpora.exports import FORMATS as MENTION_FORMATS
from annotations.studies.dashboard.panels import SECTIONS
from annotations.studies.exports import EXPORTS as STUDY_TABLES
from scoring.io.maps.writing import EXPORTS as MAP_FORMATS
from tests.routes import routes

NEED_A_SECRET = {"setup", "projects:join", "site:demo-enter", "site:demo-switch", "password_reset_confirm"}
DIFFER_BY_ROLE = {"site:home", "site:project", "studies:index", "studies:detail"}
ROLES = ("researcher", "curator", "physician", "owner")


def _each(name, values):
    return [{name: value} for value in values]


def _queries(known):
    """By a pattern of route names. Any other route is asked for with no query."""
    code, two_codes = {"code": known["code"]}, {"a": known["code"], "b": known["b"]}
    cell = {"first": known["raters"][0], "second": known["raters"][1], "first_answer": "no", "second_answer": "no"}
    other, tables = {"other": known["other_id"]}, _each("format", ["csv", "xlsx"])
    return {
        "terminologies:release|api:release-children": [{}, code],
        "terminologies:card|api:release-(concept|ancestors)|api:mention-run-examples|corpora:concept": [code],
        "terminologies:compare|studies:explain|api:measures|api:release-path": [two_codes],
        "api:release-search": _each("q", ["c", "chron", "pain chronic", "chornic"]),
        "api:mention-run-export": _each("format", MENTION_FORMATS),
        "studies:group": [{"code": known["grouped_code"]}],
        "studies:(dashboard|changes)": _each("section", SECTIONS),
        "studies:cell|api:figure-cell": [cell],
        "studies:comparison|api:figure-comparison": [other],
        "api:figure-comparison-table": [other | {"table": "reversals"}],
        "api:figure-table": [{"panel": "auc"}],
        "api:study-export": _each("table", [*STUDY_TABLES, "workbook"]),
        "api:map-item-groups": [{"source": known["source_id"]}],
        "api:map-item-list": _each("show", ["all", "to_do", "confident"]),
        "api:map-item-changes": [{"since": 0}],
        "api:map-item-candidate": [{"code": known["target_code"]}],
        "api:map-export": _each("format", MAP_FORMATS),
        "api:(audit|assessment-set)-export": tables,
    }


def visits(known):
    """Every route that may answer GET, with the roles to ask as and the query strings to ask with."""
    special = _queries(known)
    for route in routes():
        if "get" not in route.methods or route.name in NEED_A_SECRET:
            continue
        admitted = [role for role in ROLES if role in (route.methods["get"] or ROLES)]
        if route.name not in DIFFER_BY_ROLE:
            admitted = admitted[:1] if route.in_project else ["owner"]
        queries = next((found for names, found in special.items() if re.fullmatch(names, route.name)), [{}])
        yield route, admitted, [urlencode(query) for query in queries]
