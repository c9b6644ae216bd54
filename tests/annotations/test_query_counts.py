"""No page or GET endpoint makes more queries when there are more rows. The routes come from the URL list."""

import time
from collections import Counter
from itertools import repeat

import polars as pl
import pytest
from django.db import connection
from django.test import RequestFactory

from annotations.corpora import corrections
from annotations.mappings import exchange, upgrades
from annotations.mappings.decisions import Edit, Target, decide
from annotations.projects import accounts, people
from annotations.projects.models import Project, User
from annotations.site import samples
from annotations.studies.models import Study
from annotations.studies.services import adjudication, groups, rating, studies
from annotations.studies.services.recording import record_ratings
from benchmarks.web.visits import visits
from tests.fixtures.world import HOSTILE

# A list that fills its page has no more rows to show, so there a query for each row is known by its repeats.
MOST_REPEATS = 5


@pytest.fixture
def add_rows(world, join, load, find, make_study, make_map, run_jobs, sample_pairs, tmp_path):
    """Add one more of everything that a page can list."""
    owner, researcher, curator, physician = map(world.members.get, ("owner", "researcher", "curator", "physician"))
    rows, fever = world.rows, world.named["code"]

    def imported(member, kind, name, text, **options):
        (tmp_path / name).write_text(text)
        return load(member, kind, tmp_path / name, **options).result

    def add_people(number):
        project = Project.objects.create(name=f"Project {number}")
        for member in world.members.values():
            project.memberships.create(user=member.user, **{f"is_{role}": True for role in member.roles})
        people.invite(RequestFactory().get("/"), owner, ["physician"])
        accounts.create_token(owner.user)
        return join(f"colleague{number}", "physician", "curator")

    def add_notes(number):
        release = rows["release"]
        corrections.add(researcher, f"hot {number}", release, fever)
        labelled = f"1|t|Fever.\n1|a|Nausea {number}.\n1\t0\t5\tFever\tFinding\t{fever}\n"
        run = find(imported(researcher, "notes", "notes.pubtator", labelled), release)
        find(rows["corpus"], imported(researcher, "terminology", "terms.csv", f"code,label\nT{number},Fever\n"))
        counts = f"code_a,code_b,count\n{fever},{samples.code_of('Nausea')},{10 + number}\n"
        imported(researcher, "cooccurrence", "counts.csv", counts, options={"release": release.pk})
        return run

    def add_ratings(number, colleague):
        other = make_study(sample_pairs.head(10), name=f"Study {number}")
        for study in (rows["study"], other):
            given = sample_pairs.head(10).select("code_a", "code_b", answer=pl.lit("no"))
            record_ratings(researcher, study, given.with_columns(rater=pl.lit("New")), {"New": colleague.user})
            record_ratings(researcher, study, given.with_columns(rater=pl.lit(f"Rater {number}")))
        study = rows["study"]
        rating.rate(physician, study, rating.take_pairs(physician, study).upcoming[0], "yes")
        pair = study.pairs.filter(ratings__isnull=False).distinct().order_by("number")[number]
        adjudication.rule(curator, study, pair, "yes")
        ungrouped = sorted(set(sample_pairs["code_a"][:40]) - set(rows["study-group"].codes))
        groups.save_group(researcher, study, f"Group {number}", ungrouped[2 * number : 2 * number + 2])
        for state in ("closed", "open"):
            studies.set_state(researcher, study, state)
        return other

    def add_decisions(number, colleague):
        map = rows["map"]
        undecided = map.items.filter(code__startswith="G").order_by("code")[number]
        decide(curator, map, [Edit(undecided.code, "approve", [Target("d450")])])
        targets = [Target(code) for code in ("b110", "b210")[: number + 1]]
        decide(colleague, map, [Edit(rows["item"].code, "approve", targets, comment="Again")])
        exchange.publish(curator, map)
        imported(curator, "map", "links.csv", f"source_code,target_code\n{undecided.code},b210\n", target=map)
        imported(curator, "word-vectors", "vectors.txt", f"1 2\nhearing 1 {number}\n")
        imported(researcher, "assessments", "answers.csv", f"resident,B0200\nR{number},1\n", target=map)
        terms = imported(curator, "terminology", "items.csv", f"code,label\nB0200,Hearing {number}\n")
        upgrades.start_upgrade(curator, map, "source", terms)
        decide(curator, make_map(terms), [Edit("B0200", "approve", [Target("b230")])])

    def add(number):
        colleague = add_people(number)
        labelled_run, other = add_notes(number), add_ratings(number, colleague)
        add_decisions(number, colleague)
        run_jobs()
        return labelled_run, other

    return add


@pytest.fixture
def stopped_clock(monkeypatch):
    """A session is saved once a minute, and an open dashboard takes figures that are a moment old."""
    for clock in ("time", "monotonic"):
        monkeypatch.setattr(time, clock, repeat(getattr(time, clock)()).__next__)


def queries_of(client, url):
    """How often each statement ran."""
    statements = Counter()

    def count(execute, sql, *arguments):
        statements[sql] += 1
        return execute(sql, *arguments)

    with connection.execute_wrapper(count):
        response = client.get(url)
        response.getvalue()
    assert response.status_code not in {400, 403, 404, 409}, f"{url}: say in `visits` how to ask for this"
    return statements


@pytest.mark.usefixtures("stopped_clock")
def test_more_rows_take_no_more_queries(world, add_rows, client_of):
    labelled_run, other = add_rows(0)
    clients = {role: client_of(member) for role, member in world.members.items()}
    User.objects.filter(pk=world.members["owner"].user_id).update(is_superuser=True)
    Study.objects.filter(pk=world.named["study_id"]).update(corpus=world.rows["corpus"], mention_run=world.rows["run"])
    known = world.named | {
        "b": samples.code_of("Nausea"),
        "raters": ("Colleague", HOSTILE),
        "other_id": other.pk,
        "grouped_code": world.rows["pair"].code_a,
        "source_id": world.rows["map"].source_id,
        "target_code": "b110",
    }

    requests = []
    for route, roles, queries in visits(known):
        values = world.values(route)
        if route.name.endswith(("accuracy", "errors")):
            values |= {"pk": labelled_run.pk, "run_id": labelled_run.pk}
        requests += [(role, f"{route.url(values)}?{query}") for role in roles for query in queries]

    for role, url in requests:  # a first look fills caches, and is recorded
        queries_of(clients[role], url)
    few = {(role, url): queries_of(clients[role], url) for role, url in requests}
    add_rows(1)
    wrong = []
    for (role, url), before in few.items():
        after = queries_of(clients[role], url)
        if after.total() != before.total():  # the new rows may have emptied a cache
            after = queries_of(clients[role], url)
        if after.total() != before.total() or max(after.values(), default=0) > MOST_REPEATS:
            telling = (after - before) + (before - after) or after
            wrong.append(f"{role}, {url}: {before.total()} queries, then {after.total()}: {telling.most_common(3)}")
    assert not wrong, "\n".join(wrong)
