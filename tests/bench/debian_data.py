"""Real data from Debian's packages, which are unpacked under build/ rather than installed."""

import lzma
import subprocess
import tempfile
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import rdata
from harness import BUILD, Rows
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image
from scipy.io import netcdf_file

UNPACKED = BUILD / "bench-data"


def unpacked(package: str) -> Path:
    root = UNPACKED / package
    if not root.exists():
        UNPACKED.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=UNPACKED) as name:
            work = Path(name)
            work.chmod(0o777)  # apt downloads as a user of its own.
            subprocess.run(["apt-get", "download", "-qq", package], cwd=work, check=True)
            subprocess.run(["dpkg-deb", "-x", *work.glob("*.deb"), work / "root"], check=True)
            (work / "root").rename(root)
    return root


def r_data_folder(library: str) -> Path:
    return unpacked(f"r-cran-{library}") / "usr/lib/R/site-library" / library / "data"


def numeric_columns(frame: Any) -> Rows:
    return np.ascontiguousarray(frame.select_dtypes("number"), np.float32)


def mlbench(name: str) -> Rows:
    path = r_data_folder("mlbench") / f"{name}.rda"
    return numeric_columns(rdata.read_rda(path, default_encoding="ascii")[name])


def chicago_trains() -> Rows:
    """Daily riders of Chicago's stations, with the weather and the games of its teams."""
    folder = r_data_folder("modeldata")
    # R's lazy-load database: an index, and LZMA2 streams that each follow a header of 5 bytes.
    offset, size = rdata.read_rds(folder / "Rdata.rdx")["variables"]["Chicago"]
    stream = (folder / "Rdata.rdb").read_bytes()[offset + 5 : offset + size]
    content = lzma.decompress(stream, lzma.FORMAT_RAW, filters=[{"id": lzma.FILTER_LZMA2}])
    parsed = rdata.parser.parse_data(content, extension=".rds")
    with warnings.catch_warnings(action="ignore"):  # About R classes that we do not need.
        frame = rdata.conversion.convert(parsed)
    return numeric_columns(frame.drop(columns="date"))


def winds() -> Rows:
    """A row for each point of the globe: eleven years of monthly wind, eastward and northward."""
    path = unpacked("ferret-datasets") / "usr/share/ferret-vis/data/monthly_navy_winds.cdf"
    with netcdf_file(path, mmap=False) as file:
        months = np.concatenate([file.variables[name].data for name in ("UWND", "VWND")])
    return np.ascontiguousarray(months.reshape(len(months), -1).T, np.float32)


def photo_patches(side: int, stride: int) -> Rows:
    """Squares of colour pixels from two photographs."""
    folder = unpacked("python3-sklearn") / "usr/lib/python3/dist-packages/sklearn/datasets/images"
    photos = np.stack([np.asarray(Image.open(path)) for path in sorted(folder.glob("*.jpg"))])
    windows = sliding_window_view(photos, (side, side), axis=(1, 2))
    return np.asarray(windows[:, ::stride, ::stride], np.float32).reshape(-1, 3 * side * side)
