"""Times `som` beside other SOMs and prints Markdown tables.

suites:
  batch      20 epochs beside tuned NumPy and fastersom (the default)
  packages   one epoch beside XPySom, somoclu and MiniSom
  real       real data from Debian, beside NumPy and with default options
  scaling    more rows, one thread, other options, and peak memory
  sequential row-by-row training beside pyFlowSOM (run it alone)
  reading    storing a CSV file beside pyarrow
  streaming  projection through the server, against the same search in-process
  clustering `som cluster` on 100x100 and 300x300 maps
  pictures   the overview and the report of large maps
  jobs       memory estimates against peaks, and the time to cancel
  load       many clients, single-row projection, and its latency beside training
  python     a fit from Python beside the same job on a stored dataset (run it alone)
"""

import argparse
import importlib
import re
from pathlib import Path

import numpy as np
from harness import PROGRAMS, THREADS, processor
from threadpoolctl import threadpool_info, threadpool_limits
from workloads import Settings

SUITES = re.findall(r"^  (\w+)", __doc__, re.MULTILINE)


def command_line() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="./dev bench", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    add = parser.add_argument
    add("suites", nargs="*", default=["batch"], metavar="SUITE")
    add("--only", default="", metavar="NAME,...", help="run these workloads alone")
    add("--repeat", type=int, default=1, metavar="N", help="take each side's best of N runs")
    add("--scale", type=float, default=1, metavar="SHARE", help="of the rows, for a quick trial")
    add("--bin", type=Path, default=PROGRAMS, metavar="DIR", help="the folder with som and somd")
    return parser


def numpy_blas() -> str:
    """Call it before other packages load a BLAS of their own."""
    found = [library for library in threadpool_info() if library["user_api"] == "blas"]
    names = [
        f"{blas['internal_api']} {blas['version']}, {blas.get('architecture', 'unknown')} kernel"
        for blas in found
    ]
    return f"NumPy {np.__version__} on {' and '.join(names) or 'an unknown BLAS'}"


def main() -> None:
    parser = command_line()
    options = parser.parse_args()
    if unknown := set(options.suites) - set(SUITES):
        parser.error(f"no suite is called {min(unknown)}; choose from {', '.join(SUITES)}")
    if options.repeat < 1 or not 0 < options.scale <= 1:
        parser.error("--repeat must be at least 1, and --scale above 0 and at most 1")
    only = options.only.split(",") if options.only else []
    settings = Settings(options.bin.resolve(), options.repeat, options.scale, only)
    conditions = f"{processor()}, {THREADS} threads; {numpy_blas()}; best of {settings.repeat}"
    if settings.scale < 1:
        conditions += f"; a trial at scale {settings.scale}"

    # Imported by name, so that a suite needs only its own packages.
    suites = {name: importlib.import_module(name) for name in options.suites}
    offered = {name: [each.name for each in suite.WORKLOADS] for name, suite in suites.items()}
    known = dict.fromkeys(workload for names in offered.values() for workload in names)
    if unknown := set(only) - set(known):
        parser.error(f"no workload is called {min(unknown)}; choose from {', '.join(known)}")

    with threadpool_limits(limits=THREADS):
        for name, suite in suites.items():
            if not only or set(only) & set(offered[name]):
                print(f"### {name}\n\n{suite.__doc__}\n{conditions}.\n")
                suite.run(settings)
                print()


if __name__ == "__main__":
    main()
