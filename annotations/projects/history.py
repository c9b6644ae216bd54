"""Rows that can be added but never changed."""

from typing import Any, NoReturn, TypeVar

from django.db import models

Row = TypeVar("Row", bound=models.Model)


class HistoryError(TypeError):
    def __init__(self) -> None:
        super().__init__("History is append-only: add a row instead.")


class AppendOnlyQuerySet(models.QuerySet[Row]):
    def update(self, **kwargs: Any) -> NoReturn:
        raise HistoryError

    def delete(self) -> NoReturn:
        raise HistoryError


class AppendOnly(models.Model):
    """The base of ratings, decisions and audit events. Their foreign keys must be `PROTECT`."""

    objects = AppendOnlyQuerySet.as_manager()

    class Meta:
        abstract = True

    def save(self, **kwargs: Any) -> None:
        if not self._state.adding:
            raise HistoryError
        super().save(**kwargs)

    def delete(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise HistoryError
