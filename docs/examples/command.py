"""What the examples share: running `som`, and the CSV that goes in and comes out."""

import io
import os
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

SOM = Path(os.environ.get("SOM_BIN", Path(__file__).parents[2] / "build/bin")).resolve() / "som"


def work_in(name: str) -> None:
    """Moves to the folder that gets this example's files."""
    folder = Path("build/examples", name)
    folder.mkdir(parents=True, exist_ok=True)
    os.chdir(folder)
    print(f"Files are in {folder}")


def som(arguments: str) -> str:
    """Runs `som ARGUMENTS` and returns its output. If it fails, so does the example."""
    done = subprocess.run([SOM, *shlex.split(arguments)], stdout=subprocess.PIPE, text=True)
    if done.returncode:
        sys.exit(f"failed: som {arguments}")
    return done.stdout


def som_table(arguments: str) -> Array:
    """The CSV that `som ARGUMENTS` prints, as an array whose fields are its columns."""
    text = io.StringIO(som(arguments))
    return np.genfromtxt(text, delimiter=",", names=True, dtype=None, encoding="utf-8", ndmin=1)


def write_csv(name: str, columns: list[str], rows: Array) -> None:
    np.savetxt(name, rows, fmt="%s", delimiter=",", header=",".join(columns), comments="")
