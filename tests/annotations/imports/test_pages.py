import io

import polars as pl
import pytest
from django.urls import reverse
from xlsxwriter import Workbook

MARKUP = "<img src=x onerror=alert(1)>"


def test_only_those_who_may_load_a_kind_see_its_imports(
    remarks, researcher, curator, physician, outsider, client_of, load, tmp_path
):
    (tmp_path / "r.csv").write_text("text\none\n")
    upload = load(researcher, "remarks", tmp_path / "r.csv", target=researcher.project)
    project = researcher.project_id
    new = f"{reverse('imports:new', args=[project, 'remarks'])}?target={project}"
    routes = [
        reverse(name, args=[project, upload.pk])
        for name in ("imports:detail", "api:import-detail", "api:import-rejected")
    ]
    for member, may_begin, may_see in [
        (researcher, 200, 200),
        (curator, 403, 404),
        (physician, 403, 403),
        (outsider, 404, 404),
    ]:
        client = client_of(member)
        assert client.get(new).status_code == may_begin
        assert {client.get(route).status_code for route in routes} == {may_see}


def test_uploading_needs_the_kinds_role(remarks, curator, physician, send, uploaded_files):
    assert send(curator, {"r.csv": "text\n"}, "remarks", target=curator.project_id).status_code == 403
    assert send(physician, {"r.csv": "text\n"}).status_code == 403
    assert send(curator, {"r.csv": "text\n"}, "recipes").status_code == 400
    assert not uploaded_files()


def test_a_preview_is_for_its_uploader_alone(researcher, join, client_of, send):
    page = send(researcher, {"a.csv": "code,label\nA,Fever\n"}).json()["page"]
    assert client_of(join("colleague", "researcher")).get(page).status_code == 404


def test_markup_stays_text(researcher, client_of, send, run_jobs):
    client = client_of(researcher)
    page = send(researcher, {f"{MARKUP}.csv": f"code,label,{MARKUP}\nA,{MARKUP},x\n,B,y\n"}).json()["page"]
    texts = [client.get(page).text]
    client.post(page, {"start": "once"}, format="multipart")
    run_jobs()
    texts += [client.get(page).text, client.get(reverse("imports:index", args=[researcher.project_id])).text]
    assert all("&lt;img" in text and "<img src=x" not in text for text in texts)


def test_choosing_another_sheet_drops_the_columns_chosen_in_the_first(researcher, client_of, send):
    book = io.BytesIO()
    with Workbook(book) as workbook:
        pl.DataFrame({"Nr": ["1"], "label": ["Fieber"]}).write_excel(workbook, "German")
        pl.DataFrame({"code": ["1"], "label": ["Fever"]}).write_excel(workbook, "English")
    page = send(researcher, {"a.xlsx": book.getvalue()}).json()["page"]
    for sheet, column in [("German", "Nr"), ("English", "code")]:
        shown = client_of(researcher).post(page, {"sheet": sheet, "column-code": "=Nr"}, format="multipart").context
        assert (shown["preview"].mapping["code"], shown["problem"]) == (column, "")


@pytest.mark.parametrize("name", ["imports:index", "api:import-list"])
def test_the_list_makes_no_query_for_each_row(researcher, client_of, send, django_assert_max_num_queries, name):
    for number in range(12):
        send(researcher, {f"{number}.csv": "code,label\n"})
    client = client_of(researcher)
    with django_assert_max_num_queries(10):
        assert "11.csv" in client.get(reverse(name, args=[researcher.project_id])).text
