"""Background jobs. A row is the truth about each one; a Celery message only wakes a worker."""
