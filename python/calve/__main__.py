"""The `calve` command that a wheel installs."""

import os
import signal
import sys

from calve.native import BUNDLE, find_program


def main() -> int:
    if sys.argv[1:2] == ["run"]:
        from calve.job import run

        # Python put the command's folder there, which is no part of the job.
        if not sys.flags.isolated and not getattr(sys.flags, "safe_path", False):
            del sys.path[0]
        return run(sys.argv[2:])
    if sys.argv[1:2] == ["check"]:
        from calve.check.command import check

        return check(sys.argv[2:])
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    # The bundled ncurses would look only where it was built.
    os.environ["TERMINFO_DIRS"] = str(BUNDLE / "terminfo")
    os.environ["_CALVE_PYTHON"] = sys.executable
    program = str(find_program("calve"))
    os.execv(program, [program, *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
