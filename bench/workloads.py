"""The benchmark's files: their sizes, and the types that their columns hold."""

from dataclasses import dataclass
from enum import StrEnum


class ColumnType(StrEnum):
    """Spelt as both Spark and DuckDB take them."""

    TEXT = "string"
    INT = "int"
    LONG = "bigint"
    MONEY = "decimal(15,2)"
    DATE = "date"


@dataclass(frozen=True)
class Workload:
    full_rows: int
    columns: dict[str, ColumnType]


WORKLOADS = {
    "employee": Workload(
        full_rows=5_000_000,
        columns={
            "EMPLOYEEID": ColumnType.TEXT,
            "NAME_FIRST": ColumnType.TEXT,
            "NAME_MIDDLE": ColumnType.TEXT,
            "NAME_LAST": ColumnType.TEXT,
            "NAME_INITIALS": ColumnType.TEXT,
            "SEX": ColumnType.TEXT,
            "LANGUAGE": ColumnType.TEXT,
            "PHONENUMBER": ColumnType.TEXT,
            "EMAILADDRESS": ColumnType.TEXT,
            "LOGINNAME": ColumnType.TEXT,
            "ADDRESSID": ColumnType.INT,
            "VALIDITY_STARTDATE": ColumnType.INT,
            "VALIDITY_ENDDATE": ColumnType.INT,
        },
    ),
    "lineitem": Workload(
        full_rows=6_000_000,
        columns={
            "l_orderkey": ColumnType.LONG,
            "l_partkey": ColumnType.LONG,
            "l_suppkey": ColumnType.LONG,
            "l_linenumber": ColumnType.INT,
            "l_quantity": ColumnType.MONEY,
            "l_extendedprice": ColumnType.MONEY,
            "l_discount": ColumnType.MONEY,
            "l_tax": ColumnType.MONEY,
            "l_returnflag": ColumnType.TEXT,
            "l_linestatus": ColumnType.TEXT,
            "l_shipdate": ColumnType.DATE,
            "l_commitdate": ColumnType.DATE,
            "l_receiptdate": ColumnType.DATE,
            "l_shipinstruct": ColumnType.TEXT,
            "l_shipmode": ColumnType.TEXT,
            "l_comment": ColumnType.TEXT,
        },
    ),
    "reviews": Workload(
        full_rows=3_000_000,
        columns={
            "review_id": ColumnType.LONG,
            "author": ColumnType.TEXT,
            "place": ColumnType.TEXT,
            "stars": ColumnType.INT,
            "price": ColumnType.MONEY,
            "posted": ColumnType.DATE,
            "title": ColumnType.TEXT,
            "body": ColumnType.TEXT,
        },
    ),
}
