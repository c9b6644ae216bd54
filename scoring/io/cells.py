"""Numbers and dates, as people and spreadsheets write them. A column is read one way throughout."""

import polars as pl

_COMMA_IS_DECIMAL = (
    r"^[-+]?(?:\d*,(?:\d{1,2}|\d{4,})|0,\d+|\d{4,},\d+|\d+(?:\.\d{3})+,\d+|\d+(?:\.\d{3}){2,})(?:[eE][-+]?\d+)?%?$"
)

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_TIME = r"(?:(?:t|,? +(?:at )?)\d{1,2}[:.h]\d\d.*)?$"
_YEAR_FIRST = rf"^(?<year>\d{{4}})[-/. ](?<month>\d\d?|[a-z]{{3,9}})[-/. ](?<day>\d\d?)z?{_TIME}"
_COMPACT = r"^(?<year>(?:19|2\d)\d\d)(?<month>\d\d)(?<day>\d\d)(?:t?\d{4,6}(?:[-+.z].*)?)?$"
_DAY_MONTH = rf"^(?<day>\d\d?)(?:st|nd|rd|th)?[-/. ]*(?:of )?(?<month>[a-z]{{3,9}})[-/., ]*(?<year>\d{{4}}|\d\d){_TIME}"
_MONTH_DAY = rf"^(?<month>[a-z]{{3,9}})[-/. ]*(?<day>\d\d?)(?:st|nd|rd|th)?[-/., ]+(?<year>\d{{4}}|\d\d){_TIME}"
_NUMERIC = rf"^(?<first>\d\d?)[-/.] ?(?<second>\d\d?)[-/.] ?(?<year>\d{{4}}|\d\d){_TIME}"
_WEEKDAY = r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +"
_CENTURY_PIVOT = 69  # as in POSIX: 68 is 2068, and 69 is 1969


def parse_numbers(cells: pl.Series) -> pl.Series:
    """Floats, or null. The comma is the decimal mark if any cell can only be read that way."""
    plain = cells.str.normalize("NFKC").str.replace_all(r"[\s'’]", "").str.replace("−", "-", literal=True)
    if plain.str.contains(_COMMA_IS_DECIMAL).any():
        grouped = plain.str.contains(r",|^[-+]?[1-9]\d{0,2}(?:\.\d{3})+$")
        plain = plain.str.replace_all(".", "", literal=True).zip_with(grouped, plain).str.replace(",", ".")
    else:
        plain = plain.str.replace_all(",", "")
    numbers = plain.str.strip_suffix("%").cast(pl.Float64, strict=False)
    numbers = (numbers / 100).zip_with(plain.str.ends_with("%"), numbers)
    return numbers.set(~numbers.is_finite().fill_null(True), None)


def _tidy(cells: pl.Series) -> pl.Series:
    return cells.str.normalize("NFKC").str.to_lowercase().str.replace_all(r"\s+", " ").str.replace(_WEEKDAY, "")


def date_orders(cells: pl.Series) -> set[str]:
    """What cells such as 01/02/2024 show of their order: "dmy", "mdy", and "either" if some could be two dates."""
    parts = _tidy(cells).str.extract_groups(_NUMERIC).struct.unnest().cast(pl.Int32, strict=False).drop_nulls()
    first, second = parts["first"], parts["second"]
    signs = {
        "dmy": first.is_between(13, 31) & (second <= 12),
        "mdy": second.is_between(13, 31) & (first <= 12),
        "either": (first <= 12) & (second <= 12) & (first != second),
    }
    return {order for order, rows in signs.items() if rows.any()}


def parse_dates(cells: pl.Series, order: str) -> pl.Series:
    """Dates, or null. `order` is "dmy" or "mdy", and settles only the cells that could be either."""
    cell = pl.col("cell")
    numeric = cell.str.extract_groups(_NUMERIC).struct
    first, second = numeric.field("first"), numeric.field("second")
    day_first = (first.cast(pl.Int32, strict=False) > 12) | (
        (second.cast(pl.Int32, strict=False) <= 12) & (order == "dmy")
    )
    day, month = pl.when(day_first).then(first).otherwise(second), pl.when(day_first).then(second).otherwise(first)
    readings = [_date(numeric.field("year"), month, day)]
    for pattern in (_YEAR_FIRST, _COMPACT, _DAY_MONTH, _MONTH_DAY):
        parts = cell.str.extract_groups(pattern).struct
        readings.append(_date(parts.field("year"), parts.field("month"), parts.field("day")))
    serial = cell.str.extract(r"^([2-6]\d{4})(?:[.,]\d+)?$").cast(pl.Int32, strict=False)  # a spreadsheet's day count
    readings.append(pl.date(1899, 12, 30) + pl.duration(days=serial))
    return _tidy(cells).to_frame("cell").select(pl.coalesce(readings).alias(cells.name)).to_series()


def _date(year: pl.Expr, month: pl.Expr, day: pl.Expr) -> pl.Expr:
    number = year.cast(pl.Int32, strict=False)
    century = pl.when(year.str.len_chars() > 2).then(0).when(number < _CENTURY_PIVOT).then(2000).otherwise(1900)
    month = month.str.head(3).replace({name: str(at) for at, name in enumerate(_MONTHS, start=1)})
    return pl.format("{}-{}-{}", number + century, month, day).str.to_date("%Y-%m-%d", strict=False)
