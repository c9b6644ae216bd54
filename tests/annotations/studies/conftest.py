import uuid

import pytest
from django.urls import reverse


@pytest.fixture
def api_url():
    def url(study, name, *args):
        return reverse(f"api:study-{name}", args=[study.project_id, study.pk, *args])

    return url


@pytest.fixture
def screen_of(client_of, api_url):
    """What a member's rating screen does, through the API."""

    class Screen:
        def __init__(self, member, study):
            self.client, self.study = client_of(member), study

        def next(self, **wanted):
            return self.client.post(api_url(self.study, "queue-next"), wanted)

        def answer(self, assignment_id, answer, **more):
            body = {"answer": answer, "key": uuid.uuid4().hex, **more}
            return self.client.post(api_url(self.study, "queue-answer", assignment_id), body)

        def first(self):
            return self.next().data["upcoming"][0]

    return Screen
