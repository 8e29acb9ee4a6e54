"""The command line of `calve run`.

argparse does not fit: it takes a value that starts with a dash, as Java's options do, for a flag.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

HELP = """\
Run a PySpark or AWS Glue script

Usage: calve run [OPTIONS] JOB.py [ARGS]...
       calve run [OPTIONS] --job FILE [JOB.py] [ARGS]...

Options:
  -h, --help              Print this help message and exit
  --job FILE              The JSON of `aws glue get-job`: script, arguments, retries and timeout
  --glue-version VERSION  Take the defaults of AWS Glue 4.0, 5.0, 5.1 or 6.0
  --name NAME             The application's name
  --py-files FILES        Modules, folders and .zip files to import from, separated by commas
  --files FILES           Files for SparkFiles.get, separated by commas

Common options:
  --warehouse DIR         Where the default catalog is (default: $CALVE_WAREHOUSE, or ./warehouse)
  --catalog glue          Make AWS Glue the default catalog
  -c, --conf KEY=VALUE    A Spark or Iceberg setting; repeatable
  --properties-file FILE  Settings in the form of spark-defaults.conf, which --conf overrides
  --threads N             How many threads to use (default: all cores)
  --memory-limit SIZE     Memory to use before spilling to disk, such as 512m or 4g
  --ray ADDRESS           Run writes as tasks on this Ray cluster, or on a `local` one

Among ARGS, Glue's own take effect, such as --JOB_NAME, --conf and --job-bookmark-option.
spark-submit's flags for a JVM or a cluster, such as --packages and --master, are ignored.
PYSPARK_PYTHON names the Python that runs the script.
"""

ENGINE_FLAGS = {"--warehouse", "--catalog", "--threads", "--memory-limit", "--ray"}
# Each stands for a setting, as in spark-submit.
SETTING_FLAGS = {
    "--name": "spark.app.name",
    "--master": "spark.master",
    "--py-files": "spark.submit.pyFiles",
    "--files": "spark.files",
}
IGNORED_FLAGS = {
    "--archives",
    "--class",
    "--deploy-mode",
    "--driver-class-path",
    "--driver-cores",
    "--driver-java-options",
    "--driver-library-path",
    "--driver-memory",
    "--exclude-packages",
    "--executor-cores",
    "--executor-memory",
    "--jars",
    "--keytab",
    "--num-executors",
    "--packages",
    "--principal",
    "--proxy-user",
    "--queue",
    "--repositories",
    "--total-executor-cores",
}
OTHER_FLAGS = {"--conf", "-c", "--properties-file", "--glue-version", "--job"}
IGNORED_SWITCHES = {"--supervise", "--verbose", "-v"}
REFUSED_FLAGS = {"--remote", "--kill", "--status", "--load-spark-defaults"}

SPARK_3_DEFAULTS = {"spark.sql.ansi.enabled": "false"}
GLUE_DEFAULTS = {
    "4.0": SPARK_3_DEFAULTS,
    "5.0": SPARK_3_DEFAULTS,
    "5.1": SPARK_3_DEFAULTS,
    "6.0": {},
}


class UsageError(Exception):
    """Its message repeats no value that may be a secret."""


class StartError(Exception):
    pass


class HelpWanted(Exception):
    pass


@dataclass
class Arguments:
    # None only if a job file is to name it.
    script: str | None = None
    job_arguments: list[str] = field(default_factory=list)
    job_file: str | None = None
    glue_version: str | None = None
    engine_flags: list[str] = field(default_factory=list)
    properties_file: str | None = None
    settings: dict[str, str] = field(default_factory=dict)


def parse_arguments(words: Sequence[str]) -> Arguments:
    arguments = Arguments()
    rest = list(words)
    while rest and rest[0].startswith("-"):
        word = rest.pop(0)
        flag, equals, value = word.partition("=")
        if flag == "--":
            break
        if flag in ("-h", "--help"):
            raise HelpWanted
        if flag in IGNORED_SWITCHES:
            continue
        if flag in REFUSED_FLAGS:
            raise UsageError(f"Calve does not support spark-submit's {flag}")
        if flag not in {*ENGINE_FLAGS, *SETTING_FLAGS, *IGNORED_FLAGS, *OTHER_FLAGS}:
            if arguments.job_file is not None:
                rest.insert(0, word)
                break
            raise UsageError(f"unexpected argument {flag}")
        if not equals and not rest:
            raise UsageError(f"{flag} takes a value")
        _apply_flag(arguments, flag, value if equals else rest.pop(0))
    if arguments.job_file is None and not rest:
        raise UsageError("run takes a script")
    if arguments.job_file is None or (rest and not rest[0].startswith("-")):
        arguments.script = rest.pop(0)
    arguments.job_arguments = rest
    return arguments


def _apply_flag(arguments: Arguments, flag: str, value: str) -> None:
    if flag in ENGINE_FLAGS:
        arguments.engine_flags += [flag, value]
    elif flag in SETTING_FLAGS:
        arguments.settings[SETTING_FLAGS[flag]] = value
    elif flag == "--properties-file":
        arguments.properties_file = value
    elif flag == "--glue-version":
        if value not in GLUE_DEFAULTS:
            raise UsageError(f"--glue-version takes {', '.join(GLUE_DEFAULTS)}, not '{value}'")
        arguments.glue_version = value
    elif flag == "--job":
        arguments.job_file = value
    elif flag in ("--conf", "-c"):
        key, equals, setting = value.partition("=")
        if not key or not equals:
            raise UsageError("--conf takes KEY=VALUE")
        arguments.settings[key] = setting
