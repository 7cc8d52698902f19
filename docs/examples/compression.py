"""Compresses a grey image: each block of 4x4 pixels becomes the one-byte number of a unit."""

import argparse
import re
import struct
import sys
from pathlib import Path

import numpy as np
from command import Array, som, som_table, work_in

SIDE = 4
UNITS = 256
# The compressed file is the image's height and width, the prototypes, and a unit for each block.
HEADER = struct.Struct("<II")


def synthetic_image() -> Array:
    """Shaded discs over waves, with a little grain."""
    rng = np.random.default_rng(1)
    y, x = np.mgrid[:512, :512] / 512
    image = 70 + 100 * y + 30 * np.sin(40 * x * y)
    for left, top, radius, shade in rng.uniform((0, 0, 0.03, 60), (1, 1, 0.15, 250), (20, 4)):
        distance = np.hypot(x - left, y - top) / radius
        image = np.where(distance < 1, shade - 50 * distance**2, image)
    return np.asarray(rng.normal(image, 2).clip(0, 255).round(), np.uint8)


def read_pgm(path: Path) -> Array:
    data = path.read_bytes()
    gap = rb"(?:\s|#[^\n]*\n)+"
    header = re.match(gap.join([b"P5", rb"([1-9]\d*)", rb"([1-9]\d*)", rb"255\s"]), data)
    if not header or len(data) - header.end() != int(header[1]) * int(header[2]):
        sys.exit(f"{path} is not a whole binary PGM (P5) with the maximum value 255")
    return np.frombuffer(data, np.uint8, offset=header.end()).reshape(-1, int(header[1]))


def write_pgm(path: Path, image: Array) -> None:
    path.write_bytes(b"P5\n%d %d\n255\n" % image.shape[::-1] + image.tobytes())


def compress(image: Array, path: Path) -> None:
    padded = np.pad(image, [(0, -length % SIDE) for length in image.shape], mode="edge")
    blocks = padded.reshape(len(padded) // SIDE, SIDE, -1, SIDE).swapaxes(1, 2)
    np.save("blocks.npy", blocks.reshape(-1, SIDE * SIDE))

    # Ending at radius 0 lets each prototype settle on the mean of its own blocks.
    som("train blocks.npy --map example-blocks --size 16x16 --normalize none --preset zero-radius")
    som("map export example-blocks -o prototypes.npy")
    prototypes = np.load("prototypes.npy").round().clip(0, 255).astype(np.uint8)
    units = som_table("project example-blocks blocks.npy")["unit"].astype(np.uint8)
    path.write_bytes(HEADER.pack(*image.shape) + prototypes.tobytes() + units.tobytes())


def decompress(path: Path) -> Array:
    """Needs only the file: no map, and no server."""
    data = path.read_bytes()
    height, width = HEADER.unpack_from(data)
    prototypes, units = np.split(np.frombuffer(data[HEADER.size :], np.uint8), [UNITS * SIDE**2])
    down = -(-height // SIDE)
    blocks = prototypes.reshape(UNITS, SIDE, SIDE)[units.reshape(down, -1)]
    return np.asarray(blocks.swapaxes(1, 2).reshape(down * SIDE, -1)[:height, :width])


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("image", nargs="?", type=Path, help="an 8-bit binary PGM (default: synthetic)")
source = parser.parse_args().image
original = read_pgm(source) if source else synthetic_image()

work_in("compression")
compressed = Path("compressed.bin")
compress(original, compressed)
restored = decompress(compressed)
write_pgm(Path("original.pgm"), original)
write_pgm(Path("restored.pgm"), restored)

size = compressed.stat().st_size
squared_error = np.mean((original.astype(float) - restored) ** 2)
print(f"{original.size} bytes of pixels became a file of {size} bytes")
print(f"size ratio: {original.size / size:.2f}")
print(f"PSNR in dB: {10 * np.log10(255**2 / squared_error) if squared_error else np.inf:.2f}")
