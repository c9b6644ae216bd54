"""Dates in tables where a row can be judged by itself, so that an unclear date need not stop the import."""

import polars as pl

from scoring.io.cells import date_orders, parse_dates


def iso_dates(cells: pl.Series) -> pl.Series:
    """Dates as year-month-day. A cell stays as written if it is no date, or if the column leaves its order open."""
    distinct = cells.unique()
    orders = date_orders(distinct) - {"either"}
    day_first, month_first = parse_dates(distinct, "dmy"), parse_dates(distinct, "mdy")
    if len(orders) == 1:
        dates = day_first if "dmy" in orders else month_first
    else:
        dates = day_first.set(day_first.ne_missing(month_first), None)
    return cells.replace(distinct, dates.cast(pl.String).zip_with(dates.is_not_null(), distinct))
