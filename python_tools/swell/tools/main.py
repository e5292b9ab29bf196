"""Prepares swell's inputs, and plots, exports and compares its results."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

from swell.result import FormatError
from swell.tools.common import ToolError

COMMANDS = {
    "new": "write a ready input for a structure file",
    "plot": "draw the SCF history, bands, density of states, relaxation or density",
    "export": "write fields, trajectories, bands or densities of states for other programs",
    "diff": "compare two results",
    "eos": "run an input at several volumes and fit the equation of state",
    "converge": "run an input at several cutoffs and k-meshes",
}

FOOTER = """\
examples:
  swell-tools new si.cif --primitive --bands
  swell-tools plot bands si.bands.h5
  swell-tools export density si.h5 -o si.xsf
  swell-tools COMMAND --help

exit status: 0 done; 1 the results differ, or no value is converged; 2 an error"""


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    layout = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(
        prog="swell-tools", description=__doc__, epilog=FOOTER, formatter_class=layout
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, formatter_class=layout)
        if words[:1] == [name]:  # ASE and Matplotlib are slow to import.
            module = import_module(f"swell.tools.{name}")
            command.description = module.__doc__
            command.set_defaults(run=module.run)
            module.add_arguments(command)
    options = parser.parse_args(words)
    try:
        return int(options.run(options) or 0)
    except (ToolError, FormatError, OSError) as error:
        print(f"swell-tools: error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
