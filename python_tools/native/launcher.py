#!python
"""The `swell` command of a wheel: hands the process over to the program inside the package."""

import os
import signal
import sys
from importlib.util import find_spec

package = find_spec("swell")  # Importing it would load NumPy.
if package is None or package.origin is None:
    sys.exit("swell: the Python package that holds the program is missing. Install it again.")
signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and so would the program.
os.execv(package.origin.removesuffix("__init__.py") + "bin/swell", ["swell", *sys.argv[1:]])
