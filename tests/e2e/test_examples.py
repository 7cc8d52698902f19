"""Runs each script of docs/examples, and checks what it prints against the files that it leaves."""

import re
import subprocess
import sys

import numpy as np
import pytest
from programs import BIN, PATIENCE, ROOT, without_export_notes


class Example:
    def __init__(self, som, name, *args):
        done = subprocess.run(
            [sys.executable, "-B", ROOT / f"docs/examples/{name}.py", *args],
            cwd=som.folder,
            env={**som.env, "SOM_BIN": str(BIN)},
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )
        if done.returncode or without_export_notes(done.stderr):
            raise RuntimeError(done.stderr)
        self.output = done.stdout
        self.folder = som.folder / "build/examples" / name

    def figures(self, start):
        """The numbers on the printed line that starts with this pattern."""
        rest = re.search(rf"^ *{start}[: ](.*)", self.output, re.MULTILINE)[1]
        return [float(number) for number in re.findall(r"[\d.]+", rest)]

    def array(self, name):
        return np.load(self.folder / name).astype(np.float64)

    def csv(self, name, dtype=float):
        return np.loadtxt(self.folder / name, dtype, delimiter=",", skiprows=1)


def distances(rows, units):
    return np.linalg.norm(rows[:, None] - units, axis=2)


def error(rows, units):
    return distances(rows, units).min(axis=1).mean()


def hexagon_error(area, units):
    """The error of a honeycomb of so many cells, which is the best that even points allow."""
    return 0.3772 * np.sqrt(area / units)


def crosses_itself(chain):
    points = chain @ [1, 1j]
    starts, steps = points[:-1, None], np.diff(points)[:, None]
    side = ((points - starts) * steps.conj()).imag
    straddles = side[:, :-1] * side[:, 1:] < 0
    return np.triu(straddles & straddles.T, 2).any()


def test_the_chain_fills_the_triangle_without_crossing_itself(som):
    example = Example(som, "triangle")
    points = example.array("points.npy")
    np.testing.assert_allclose(points.mean(axis=0), [0, 1 / 3], atol=0.02)
    steps = [0, 20, 100, 1000, 10000, 25000]
    chains = [example.array(f"chain-{step}.npy") for step in steps]
    errors = [error(points, chain) for chain in chains]
    assert [example.figures(step)[0] for step in steps] == pytest.approx(errors, abs=1e-4)
    assert errors == sorted(set(errors), reverse=True)
    assert errors[-1] < 1.1 * hexagon_error(1, 65)
    x, y = chains[-1].T
    assert len(x) == 65
    assert ((y > 0) & (y < 1 - abs(x))).all()
    assert crosses_itself(chains[0])
    assert not crosses_itself(chains[-1])


def test_four_classes_are_told_apart_on_fresh_rows(som):
    example = Example(som, "four_classes")
    units = som.codebook("example-classes")
    assert units.shape == (100, 8)

    def winners_and_classes(name):
        cells = example.csv(name, str)
        winners = distances(cells[:, :8].astype(float), units).argmin(axis=1)
        return winners, np.unique(cells[:, 8], return_inverse=True)[1]

    votes = np.zeros((100, 4))
    np.add.at(votes, winners_and_classes("train.csv"), 1)
    winners, classes = winners_and_classes("fresh.csv")
    accuracy = 100 * np.mean(votes.argmax(axis=1)[winners] == classes)
    assert accuracy >= 90
    assert example.figures("accuracy on fresh rows") == pytest.approx([accuracy], abs=0.01)


def test_both_methods_cover_each_shape_and_gas_wins_on_the_bent_ones(som):
    example = Example(som, "shapes")
    areas = {"circle": np.pi, "square": 4, "L": 2.04, "horseshoe": 1.56}
    for shape, area in areas.items():
        points = example.array(f"{shape}.npy")
        for units in (9, 36, 144):
            codebooks = [example.array(f"{shape}-{kind}-{units}.npy") for kind in ("map", "gas")]
            assert [len(codebook) for codebook in codebooks] == [units, units]
            of_map, of_gas = (error(points, codebook) for codebook in codebooks)
            assert example.figures(f"{shape} +{units}") == pytest.approx([of_map, of_gas], abs=1e-4)
            assert max(of_map, of_gas) < 1.2 * hexagon_error(area, units)
            if shape in ("L", "horseshoe"):
                assert of_gas < of_map


def read_pgm(path):
    _, size, _, pixels = path.read_bytes().split(b"\n", 3)
    width, height = map(int, size.split())
    return np.frombuffer(pixels, np.uint8).reshape(height, width).astype(float)


def psnr(original, restored):
    return 20 * np.log10(255 / np.sqrt(np.mean((original - restored) ** 2)))


def test_compression_reports_the_true_ratio_and_beats_block_means(som):
    example = Example(som, "compression")
    original = read_pgm(example.folder / "original.pgm")
    quality = psnr(original, read_pgm(example.folder / "restored.pgm"))
    ratio = original.size / (example.folder / "compressed.bin").stat().st_size
    assert example.figures("size ratio") == pytest.approx([ratio], abs=0.01)
    assert example.figures("PSNR in dB") == pytest.approx([quality], abs=0.01)
    assert ratio > 12
    # A block's mean also takes one byte.
    means = np.kron(original.reshape(128, 4, 128, 4).mean(axis=(1, 3)), np.ones((4, 4)))
    assert quality > max(30, psnr(original, means) + 2)


def test_compression_takes_an_image_that_is_not_whole_blocks(som):
    ramp = np.add.outer(np.arange(50), 2 * np.arange(75)).astype(np.uint8)
    (som.folder / "ramp.pgm").write_bytes(b"P5\n# a comment\n75 50\n255\n" + ramp.tobytes())
    restored = read_pgm(Example(som, "compression", "ramp.pgm").folder / "restored.pgm")
    assert restored.shape == ramp.shape
    # Block means give 40.2 dB, and a shift by one row of blocks 36.1.
    assert psnr(ramp, restored) > 42


def test_compression_refuses_an_image_that_is_cut_short(som):
    with pytest.raises(RuntimeError, match="not a whole binary PGM"):
        Example(som, "compression", som.write("short.pgm", "P5\n8 8\n255\nabc"))


def test_faults_raise_alarms_that_limits_on_each_sensor_would_miss(som):
    example = Example(som, "faults")
    history = example.csv("history.csv")
    spread = history.std(axis=0, ddof=1)
    units = som.codebook("example-healthy") / spread

    def distance(name):
        return distances(example.csv(f"{name}.csv") / spread, units).min(axis=1)

    threshold = np.quantile(distance("calibration"), 0.99)
    for state in ("healthy", "leak", "blockage", "bearing"):
        alarms, named = example.figures(state)
        assert alarms == pytest.approx(100 * np.mean(distance(state) > threshold), abs=0.11)
        assert alarms < 2 if state == "healthy" else alarms > 95
        assert named > 95
        rows = example.csv(f"{state}.csv")
        within_limits = (rows >= history.min(axis=0)) & (rows <= history.max(axis=0))
        assert within_limits.all(axis=1).mean() > 0.3


def test_the_forecast_beats_repeating_a_day_or_a_week(som):
    example = Example(som, "forecast")
    load, forecast = example.array("load.npy"), example.array("forecast.npy")
    days = np.arange(len(load) - 364, len(load))
    assert len(example.csv("past.csv")) == days[0] - 1

    # The same forecast, from the day before and the calendar alone.
    units = som.codebook("example-load")
    scale = load[days - 1].mean(axis=1, keepdims=True)
    known = np.column_stack([load[days - 1] / scale, days % 7 >= 5])
    winners = distances(known, units[:, :25]).argmin(axis=1)
    np.testing.assert_allclose(forecast, units[winners, 25:] * scale, rtol=1e-6)

    ours, daily, weekly = (
        100 * np.mean(abs(guess - load[days]) / load[days])
        for guess in (forecast, load[days - 1], load[days - 7])
    )
    assert example.figures("the map") == pytest.approx([ours], abs=0.01)
    assert ours < 0.8 * min(daily, weekly)
