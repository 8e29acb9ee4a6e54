"""Asks a private engine whether it refuses something, by trying it on stand-in data.

No path, URL, table or statement of the job's is ever run: its SQL is only parsed, and only the
constants among its options and settings are passed on.
"""

from __future__ import annotations

import dis
import inspect
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pyspark.errors import PySparkException
from pyspark.sql import functions

from calve.check.findings import Objection
from calve.check.stand_ins import TABLE, make_stand_ins, make_trials
from calve.classic.context import SparkContext

# Options that could lead the engine to anything outside its scratch folder.
_PLACES = re.compile(r"(?i)path|url|^fs\.|connection|^calve\.")
_FILLERS = {"Callable": lambda value: value, "bool": True, "float": 0.5, "int": 1, "str": "a"}


@dataclass(frozen=True)
class Need:
    """A line of the engine's survey: see src/connect/service/survey.h."""

    kind: str
    offset: int
    text: str


class Probes:
    """Each answer is Calve's refusal, or None."""

    def __init__(self, spark: Any, scratch: Path) -> None:
        self.stand_ins = make_stand_ins(spark)
        self._spark = spark
        self._frame = self.stand_ins["DataFrame"]
        self._frame.writeTo(TABLE).create()
        self._trials = make_trials(spark, self._frame)
        self._answers: dict[str, Objection | None] = {}
        self._input = scratch / "input"
        self._input.write_text("{}\n")
        self._output = scratch / "output"

    def member(self, owner: str, name: str) -> Objection | None:
        trial = self._trials.get(f"{owner}.{name}")
        return trial and self._refusal(f"{owner}.{name}", trial)

    def has_trial(self, owner: str, name: str) -> bool:
        return f"{owner}.{name}" in self._trials

    def stub(self, function: Callable[..., object]) -> Objection | None:
        """Of a function that can do nothing but raise."""
        code = getattr(inspect.unwrap(function), "__code__", None)
        if code is None or any(op.opname.startswith("RETURN") for op in dis.get_instructions(code)):
            return None
        return _refusal_of(lambda: function(*(None for _ in _required(function))))

    def function(self, function: Any, constants: Mapping[str, Any]) -> Objection | None:
        """Of one in `pyspark.sql.functions`, with NULL for each column."""

        def trial(given: Mapping[str, Any]) -> Objection | None:
            return self._refusal(
                f"{function.__name__} {given}", lambda: self._frame.select(_call(function, given))
            )

        baseline = trial({})
        if baseline is not None:
            return baseline if "the function `" in baseline.message else None
        return trial(constants)

    def sql_function(self, name: str) -> Objection | None:
        """The answer can also be that Spark has no such function either."""
        refusal = None
        for statement in (f"SELECT {_quoted(name)}()", f"SELECT * FROM {_quoted(name)}()"):
            error = _objection_of(lambda text=statement: self._spark.sql(text))  # type: ignore[misc]
            if error is None or not (error.is_refusal or "UNRESOLV" in error.error_class):
                return None
            if error.is_refusal:
                if "function" not in error.message:
                    return None
                refusal = error
        unknown = Objection(f"There is no function named `{name}`.", "", "UNRESOLVED_ROUTINE")
        return refusal or unknown

    def procedure(self, name: str) -> Objection | None:
        error = _objection_of(lambda: self._spark.sql(f"CALL system.{_quoted(name)}()"))
        is_missing = error and (error.is_refusal or error.error_class == "FAILED_TO_LOAD_ROUTINE")
        return error if is_missing else None

    def survey(self, kind: str, text: str) -> list[Need]:
        text = text.encode(errors="replace").decode()
        answer = SparkContext._job_call("survey", {"kind": kind, "text": text})
        lines = (line.split(" ", 2) for line in answer.split("\n")[:-1])
        return [Need(need, int(offset), rest) for need, offset, rest in lines]

    def setting(self, key: str, value: Any) -> Objection | None:
        return self._refusal(
            f"set {key} {value}", lambda: self._spark.newSession().conf.set(key, str(value))
        )

    def catalog(self, key: str, value: str) -> Objection | None:
        """Of the key that gives a catalog's kind. Alone, only Glue's would connect anywhere."""
        found = re.fullmatch(r"spark\.sql\.catalog\.(\w+)(\.type|\.catalog-impl)?", key)
        is_plug_in = found and not found[2] and not value.startswith("org.apache.iceberg.spark.")
        if not found or "glue" in value.lower() or not (found[2] or is_plug_in):
            return None
        # Other keys, which may come with the command, say where its metastore is.
        if found[2] and value.lower() in ("hive", "org.apache.iceberg.hive.hivecatalog"):
            return None
        session = self._spark.newSession()
        session.conf.set(f"spark.sql.catalog.{TABLE}", "org.apache.iceberg.spark.SparkCatalog")
        session.conf.set(f"spark.sql.catalog.{TABLE}{found[2] or ''}", value)
        refusal = _refusal_of(lambda: session.sql(f"SHOW NAMESPACES IN {TABLE}"))
        return refusal and Objection(
            refusal.message.replace(TABLE, found[1]), refusal.hint.replace(TABLE, found[1])
        )

    def source(self, is_write: bool, name: str, given: Mapping[str, Any]) -> Objection | None:
        """Of a format with these options. Without its URL, `jdbc` stops before it connects."""
        options = _without_places(given)
        place = str(self._output if is_write else self._input)
        place = TABLE if name.lower() == "iceberg" else place

        def trial() -> None:
            if is_write:
                rows = self._frame if place == TABLE else self._frame.selectExpr("string(id)")
                rows.write.format(name).options(**options).mode("append").save(place)
            else:
                self._spark.read.format(name).options(**options).load(place)

        return self._refusal(f"{is_write} {name} {options}", trial)

    def connection(
        self, is_write: bool, kind: str, file_format: str | None, given: Mapping[str, Any]
    ) -> Objection | None:
        """Of one of Glue's. Without its URL, a database's stops before it connects."""
        options = _without_places(given)
        glue = self.stand_ins["GlueContext"]

        def trial() -> None:
            if is_write:
                places = {"path": str(self._output)}
                rows = self.stand_ins["DynamicFrame"]
                glue.write_dynamic_frame.from_options(rows, kind, places | options, file_format)
            else:
                places = {"path": str(self._input)}
                glue.create_dynamic_frame.from_options(kind, places | options, file_format)

        return self._refusal(f"glue {is_write} {kind} {file_format} {options}", trial)

    def _refusal(self, question: str, trial: Callable[[], object]) -> Objection | None:
        if question not in self._answers:
            self._answers[question] = _refusal_of(trial)
        return self._answers[question]


def objection_to(error: Exception) -> Objection:
    condition = error.getCondition() if isinstance(error, PySparkException) else None
    return Objection.parse(str(error), condition or "")


def _objection_of(trial: Callable[[], object]) -> Objection | None:
    try:
        trial()
    except Exception as error:
        # An engine that has ended must not pass for one that refuses nothing.
        assert SparkContext._engine is not None
        if not SparkContext._engine.is_running():
            SparkContext._engine.raise_if_ended()
        return objection_to(error)
    return None


def _refusal_of(trial: Callable[[], object]) -> Objection | None:
    objection = _objection_of(trial)
    return objection if objection is not None and objection.is_refusal else None


def _required(function: Callable[..., object]) -> list[inspect.Parameter]:
    return [
        parameter
        for parameter in inspect.signature(function).parameters.values()
        if parameter.default is parameter.empty and parameter.kind is not parameter.VAR_KEYWORD
    ]


def _call(function: Callable[..., object], constants: Mapping[str, Any]) -> object:
    required = _required(function)
    arguments = [constants.get(parameter.name, _filler(parameter)) for parameter in required]
    names = {parameter.name for parameter in required}
    return function(*arguments, **{key: constants[key] for key in constants if key not in names})


def _filler(parameter: inspect.Parameter) -> object:
    annotation = str(parameter.annotation)
    if "Callable" in annotation or "Column" not in annotation:
        for word, filler in _FILLERS.items():
            if word in annotation:
                return filler
    return functions.lit(None)


def _without_places(options: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in options.items() if not _PLACES.search(key)}


def _quoted(name: str) -> str:
    return "`{}`".format(name.replace("`", "``").replace("$", "_"))
