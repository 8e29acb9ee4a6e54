"""Is `calve run`, `calve check`, a worker or the bridge to Ray, under a Python that may lack Calve.

Only this package becomes importable. Its neighbours may be built for another Python.
"""

import importlib.util
import sys

if __name__ == "__main__":
    package = __file__.rpartition("/")[0]
    # Python put the script's folder there.
    if not sys.flags.isolated and not getattr(sys.flags, "safe_path", False):
        del sys.path[0]
    spec = importlib.util.spec_from_file_location("calve", f"{package}/__init__.py")
    assert spec is not None and spec.loader is not None
    sys.modules["calve"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["calve"])

    if sys.argv[1] == "worker":
        from calve.worker.main import serve

        serve()
    elif sys.argv[1] == "ray":
        from calve.on_ray.bridge import main

        main(*sys.argv[2:])
    elif sys.argv[1] == "check":
        from calve.check.command import check

        sys.exit(check(sys.argv[2:]))
    else:
        from calve.job import run

        sys.exit(run(sys.argv[2:]))
