"""Usage: python -m scripts.wheel FOLDER. Run it with the build environment's Python."""

import base64
import hashlib
import shutil
import sys
import tempfile
import tomllib
import zipfile
from pathlib import Path

from scripts.build_backend import ROOT, read_version
from scripts.wheel import licences, native


def build(destination: Path) -> Path:
    prefix = Path(sys.prefix)
    name = f"calve-{read_version()}"
    with tempfile.TemporaryDirectory(dir=ROOT / "build") as scratch:
        tree = Path(scratch)
        caches = shutil.ignore_patterns("__pycache__")
        shutil.copytree(ROOT / "python" / "calve", tree / "calve", ignore=caches)
        bundle = tree / "calve" / "_native"
        libraries = native.gather(prefix, ROOT / "build", bundle)
        major, minor = native.glibc_floor(prefix, bundle)
        tag = f"py3-none-manylinux_{major}_{minor}_x86_64"

        information = tree / f"{name}.dist-info"
        licences.collect(prefix, libraries, information / "licenses")
        shutil.copyfile(ROOT / "LICENSE", information / "licenses" / "LICENSE")
        write_metadata(information, tag, f"{major}.{minor}")
        write_record(tree, information / "RECORD")

        destination.mkdir(parents=True, exist_ok=True)
        wheel = destination / f"{name}-{tag}.whl"
        with zipfile.ZipFile(wheel, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            for path in files_under(tree):
                archive.write(path, path.relative_to(tree))
    return wheel


def files_under(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file())


def extra_fields(extras: dict[str, list[str]]) -> list[str]:
    fields = []
    for name, requirements in extras.items():
        fields.append(f"Provides-Extra: {name}")
        fields += [f'Requires-Dist: {each}; extra == "{name}"' for each in requirements]
    return fields


def write_metadata(information: Path, tag: str, glibc: str) -> None:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    texts = information / "licenses"
    fields = [
        "Metadata-Version: 2.4",
        f"Name: {project['name']}",
        f"Version: {read_version()}",
        f"Summary: {project['description']}",
        f"Requires-Python: {project['requires-python']}",
        f"Requires-External: glibc (>={glibc})",
        *(f"Requires-Dist: {requirement}" for requirement in project["dependencies"]),
        *extra_fields(project["optional-dependencies"]),
        *(f"License-File: {path.relative_to(texts)}" for path in files_under(texts)),
        "Description-Content-Type: text/markdown",
    ]
    readme = (ROOT / project["readme"]).read_text()
    (information / "METADATA").write_text("\n".join([*fields, "", readme]))
    (information / "WHEEL").write_text(
        f"Wheel-Version: 1.0\nGenerator: calve\nRoot-Is-Purelib: false\nTag: {tag}\n"
    )
    commands = "".join(f"{name} = {target}\n" for name, target in project["scripts"].items())
    (information / "entry_points.txt").write_text(f"[console_scripts]\n{commands}")


def write_record(tree: Path, record: Path) -> None:
    lines = []
    for path in files_under(tree):
        digest = base64.urlsafe_b64encode(hashlib.sha256(path.read_bytes()).digest()).rstrip(b"=")
        lines.append(f"{path.relative_to(tree)},sha256={digest.decode()},{path.stat().st_size}\n")
    record.write_text("".join(lines) + f"{record.relative_to(tree)},,\n")


if __name__ == "__main__":
    print(build(Path(sys.argv[1])))
