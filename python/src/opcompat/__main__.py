"""python -m opcompat, for an environment whose scripts are not on the PATH."""
import os
import subprocess
import sys

from ._command import executable

if __name__ == "__main__":
    command = [str(executable()), *sys.argv[1:]]
    if os.name == "nt":  # There, exec does not wait.
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)
