"""The Celery app. It carries one kind of message, which wakes a worker for a job row."""

from celery import Celery

app = Celery("simweb")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()
