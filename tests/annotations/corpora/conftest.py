import pytest
from django.urls import reverse

from annotations.site import samples


@pytest.fixture
def url(project):
    return lambda name, *args: reverse(name, args=[project.pk, *args])


@pytest.fixture
def client(client_of, researcher):
    return client_of(researcher)


@pytest.fixture(scope="session")
def ckd():
    return samples.code_of("Chronic kidney disease")


@pytest.fixture
def labelled(load, researcher, tmp_path, ckd):
    """Three labels: one that is found, and two on local shorthand. "Nausea" is found, but is not labelled."""
    path = tmp_path / "labelled.pubtator"
    path.write_text(
        f"1|t|Chronic kidney disease.\n1|a|Nausea.\n1\t0\t22\tChronic kidney disease\tPresent\t{ckd}\n\n"
        f"2|t|Has quillbrook.\n2|a|\n2\t4\t14\tquillbrook\tPresent\t{ckd}\n\n"
        f"3|t|Old quillbrook.\n3|a|\n3\t4\t14\tquillbrook\tPresent\t{ckd}\n\n"
    )
    return load(researcher, "notes", path).result
