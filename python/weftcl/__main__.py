"""The `weft` command, which lies beside this file."""

import os
import sys


def main() -> None:
    command = [os.path.join(os.path.dirname(__file__), "weft"), *sys.argv[1:]]
    if sys.platform == "win32":
        import subprocess

        sys.exit(subprocess.call(command))
    import signal

    # Python ignores these, and a new program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(command[0], command)


if __name__ == "__main__":
    main()
