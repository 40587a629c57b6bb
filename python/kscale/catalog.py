"""Prices by instance type, from a CSV file as a script writes it or a spreadsheet saves it."""

import codecs
import csv
import io
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from kscale.errors import InputError

_MAX_BYTES = 64 << 20
# Titles and notes may stand above the header.
_MAX_HEADER_LINE = 50
_DELIMITERS = ",;\t|"
_NAME_COLUMNS = ("name", "instancetype")
_PRICE_COLUMNS = ("ondemandprice", "price")
_NO_PRICE = frozenset({"", "-", "\u2013", "\u2014", "na", "n/a", "#n/a", "nan", "none", "null", "\\n"})
_DECORATION = re.compile(r"US\$|USD|[$\u20ac\u00a3\s']")
_NUMBER = re.compile(r"\+?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?")
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2},[0-9]{3}")


@dataclass(frozen=True, eq=False)
class Catalog:
    """It hashes by identity, and stays the same object for as long as its file does not change."""

    prices: Mapping[str, float]


@dataclass(frozen=True)
class _Row:
    line: int
    name: str
    price: str


def read_catalog(path: Path) -> Catalog:
    try:
        with path.expanduser().open("rb") as file:
            content = file.read(_MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    try:
        return _parse(content)
    except (ValueError, csv.Error) as error:
        raise InputError(f"{path}: {error}") from None


@lru_cache(maxsize=4)
def _parse(content: bytes) -> Catalog:
    rows = list(_priced_rows(_decode(content)))
    if not rows:
        raise ValueError("no row has both a name and an on_demand_price")
    # One price such as 0,096 shows how to read those such as 1,536.
    has_decimal_commas = any(_has_decimal_comma(row.price) for row in rows)
    prices: dict[str, float] = {}
    for row in rows:
        price = _price(row, has_decimal_commas)
        if prices.setdefault(row.name, price) != price:
            raise ValueError(f"line {row.line}: {row.name} is listed again, at another price; keep one row a type")
    return Catalog(prices)


def _decode(content: bytes) -> str:
    if len(content) > _MAX_BYTES:
        raise ValueError(f"a catalogue may have at most {_MAX_BYTES >> 20} MiB")
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b")):
        raise ValueError("this is a workbook or an archive; save the sheet as plain CSV")
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return content.decode("utf-16")
    # Names and prices are ASCII, so a legacy code page can only garble columns that are not read.
    return content.decode("utf-8-sig", errors="replace").rstrip("\0\x1a")


def _priced_rows(text: str) -> Iterator[_Row]:
    lines = io.StringIO(text, newline=None).readlines()
    start, delimiter = _find_header(lines)
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=False)
    header = next(reader)
    name_column, price_column = _column(header, _NAME_COLUMNS), _column(header, _PRICE_COLUMNS)
    assert name_column is not None
    assert price_column is not None
    for cells in reader:
        line = start + reader.line_num
        if any(cell.strip() for cell in cells[len(header) :]):
            raise ValueError(f"line {line}: more cells than the header has; quote a value that holds {delimiter!r}")
        if len(cells) <= max(name_column, price_column) or cells == header:
            continue
        name, price = cells[name_column].strip(), cells[price_column].strip()
        if name and not name.startswith("#") and price.lower() not in _NO_PRICE:
            yield _Row(line, name, price)


def _find_header(lines: list[str]) -> tuple[int, str]:
    for index, line in enumerate(lines[:_MAX_HEADER_LINE]):
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            if _column(cells, _NAME_COLUMNS) is not None and _column(cells, _PRICE_COLUMNS) is not None:
                return index, delimiter
    raise ValueError("no header row names the columns name and on_demand_price")


def _column(header: list[str], names: tuple[str, ...]) -> int | None:
    """Case, punctuation and a unit in brackets do not count: `On-demand price (USD)` is `on_demand_price`."""
    keys = [re.sub(r"\(.*\)|[^a-z]", "", cell.lower()) for cell in header]
    return next((keys.index(name) for name in names if name in keys), None)


def _has_decimal_comma(price: str) -> bool:
    digits = _DECORATION.sub("", price)
    return digits.rfind(",") > digits.rfind(".") and not _THOUSANDS.fullmatch(digits)


def _price(row: _Row, has_decimal_commas: bool) -> float:
    digits = _DECORATION.sub("", row.price)
    where = f"line {row.line}: {row.name}: on_demand_price"
    if "," in digits and "." in digits:
        digits = digits.replace("," if digits.rfind(".") > digits.rfind(",") else ".", "")
    elif _THOUSANDS.fullmatch(digits) and not has_decimal_commas:
        raise ValueError(f"{where}: {row.price!r} can be read in two ways; write it with a decimal point")
    digits = digits.replace(",", ".")
    if not _NUMBER.fullmatch(digits):
        raise ValueError(f"{where}: {row.price!r} is not a price")
    return float(digits)
