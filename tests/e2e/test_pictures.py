"""Pictures, read back by other programs: Pillow for pixels, and Poppler for PDF."""

import re
import subprocess
import xml.etree.ElementTree as ET

import numpy as np
import pytest
from PIL import Image
from programs import IRIS

# The ends and the middle of viridis, as Matplotlib publishes it.
LOW, MIDDLE, HIGH = (68, 1, 84), (33, 145, 140), (253, 231, 37)
BLUE, ORANGE = (0, 114, 178), (230, 159, 0)
KINDS = "umatrix distances components hits labels frequencies trajectory profiles training"
KINDS += " grid prototypes mesh surface"


def shows(*panels):
    return [word for panel in panels for word in ("--show", panel)]


def pixels(som, *args, ending="png"):
    som("plot", *args, "--title", "", "-o", f"picture.{ending}")
    if ending == "pdf":
        command = ["pdftoppm", "-r", "144", "-png", "-singlefile", "picture.pdf", "picture"]
        subprocess.run(command, cwd=som.folder, check=True)
    return np.array(Image.open(som.folder / "picture.png").convert("RGB"), int)


def text(som, *args):
    som("plot", *args, "-o", "picture.pdf")
    return subprocess.check_output(
        ["pdftotext", "-raw", som.folder / "picture.pdf", "-"], text=True
    )


def numbers(words):
    words = words.replace("\N{MINUS SIGN}", "-").split()
    return [float(word) for word in words if re.fullmatch(r"-?[\d.]+(e-?\d+)?", word)]


def colored_area(image):
    """The first run of rows that have colour, without its margins: the cells, above their bar."""
    colored = np.ptp(image, axis=2) > 40
    rows = np.flatnonzero(colored.any(axis=1))
    rows = np.split(rows, np.flatnonzero(np.diff(rows) > 6) + 1)[0]
    cols = np.flatnonzero(colored[rows].any(axis=0))
    return image[rows[0] : rows[-1] + 1, cols[0] : cols[-1] + 1]


def at(area, across, down):
    return area[int(down * len(area)), int(across * area.shape[1])]


def where(image, color):
    return np.argwhere(np.abs(image - color).max(axis=2) <= 2)


def imported(som, values, *flags):
    codebook = som.write("codebook.npy", np.array(values, float).reshape(len(values), -1))
    som("map", "import", "m", codebook, *flags)


@pytest.mark.parametrize("ending", ["png", "pdf"])
def test_a_plane_has_each_units_value_at_its_place(som, ending):
    imported(som, [0, 10, 5, 0, 10, 10], "--size", "2x3", "--lattice", "rect")
    area = colored_area(pixels(som, "m", *shows("components"), ending=ending))
    found = [at(area, (col + 0.5) / 3, (row + 0.5) / 2) for col in range(3) for row in range(2)]
    np.testing.assert_allclose(found, [LOW, HIGH, MIDDLE, LOW, HIGH, HIGH], atol=3)


@pytest.mark.parametrize("shape", ["sheet", "toroid"])
def test_every_cell_of_a_hexagonal_umatrix_lies_between_its_units(som, shape):
    values = np.random.default_rng(1).random((4, 5))
    imported(som, values.T.ravel(), "--size", "4x5", "--shape", shape)
    image = pixels(som, "m", *shows("umatrix"), "--palette", "grey")

    # Each pair of neighbours, and the place half way between them.
    cells = {}
    for row, col in np.ndindex(values.shape):
        for down, across in [(0, 1), (1, row % 2), (1, row % 2 - 1)]:
            if col + across >= 0 and (shape == "toroid" or (row + down < 4 and col + across < 5)):
                x = col + across / 2 + (row % 2 + (row + down) % 2) / 4
                other = values[(row + down) % 4, (col + across) % 5]
                cells[x, (row + down / 2) * 0.75**0.5] = abs(values[row, col] - other)

    # The same cells in colour show where the map is. Its corner cell is unit 0's, half a step wide.
    colored = np.ptp(pixels(som, "m", *shows("umatrix")), axis=2) > 40
    top = np.flatnonzero(colored.any(axis=1))[0]
    first_row = np.flatnonzero(colored[top + 30])
    pitch = np.ptp(first_row) / (5 if shape == "toroid" else 4.5)
    left, top = first_row[0] + pitch / 4, top + pitch / 12**0.5
    greys = [image[int(top + y * pitch), int(left + x * pitch), 0] for x, y in cells]
    assert np.corrcoef(greys, list(cells.values()))[0, 1] < -0.999


def test_one_far_unit_leaves_the_other_distances_their_colours(som):
    values = np.random.default_rng(1).random(400)
    values[0] = 1000
    imported(som, values, "--size", "20x20")
    assert 0.5 < max(numbers(text(som, "m", "--title", "", *shows("umatrix")))) <= 1


def test_hits_have_their_classes_colours_and_areas(som):
    imported(som, [0, 1, 2, 3], "--size", "2x2", "--lattice", "rect")
    rows = ["0,a"] * 8 + ["3,b"] * 2
    source = som.write("rows.csv", "\n".join(["x,kind", *rows]))
    image = pixels(som, "m", source, *shows("hits"))[:-50]  # Without the key.
    blue, orange = where(image, BLUE), where(image, ORANGE)
    assert len(blue) / len(orange) == pytest.approx(4, rel=0.1)
    assert (blue.max(axis=0) < orange.min(axis=0)).all()

    mixed = som.write("mixed.csv", "\n".join(["x,kind", *["0,a"] * 6, *["0,b"] * 2]))
    image = pixels(som, "m", mixed, *shows("hits"))[:-50]
    assert len(where(image, BLUE)) / len(where(image, ORANGE)) == pytest.approx(3, rel=0.1)


def test_a_border_runs_between_the_clusters(som):
    imported(som, [0, 0.1, 0.2, 0.3, 9, 9.1], "--size", "2x3", "--lattice", "rect")
    som("cluster", "m", "--k", 2)
    area = colored_area(pixels(som, "m", *shows("components+borders")))
    ink = where(area, (31, 35, 40))
    np.testing.assert_allclose(ink[:, 1] / area.shape[1], 2 / 3, atol=0.02)
    assert np.ptp(ink[:, 0]) > 0.9 * len(area)
    assert "2 clusters" in text(som, "m")


def test_a_mesh_has_its_rows_at_their_values(som):
    imported(som, [[4, 4], [6, 4], [4, 6], [6, 6]], "--size", "2x2")
    source = som.write("rows.csv", "x,y,kind\n0,0,a\n0,0,a\n10,10,b\n10,10,b\n")
    image = pixels(som, "m", source, *shows("mesh"))
    pale = [255 - 0.8 * (255 - np.array(color)) for color in (BLUE, ORANGE)]
    (a_down, a_across), (b_down, b_across) = (where(image, color).mean(axis=0) for color in pale)
    assert b_across - a_across == pytest.approx(a_down - b_down, rel=0.02)
    assert b_across - a_across > image.shape[1] / 2


def test_a_cosine_mesh_and_its_rows_are_directions(som):
    angles, lengths = np.random.default_rng(0).uniform((0, 500), (1.5, 900), (200, 2)).T
    rows = lengths[:, None] * np.c_[np.cos(angles), np.sin(angles)]
    som("train", som.write("rows.npy", rows), "--metric", "cosine", "--normalize", "var")
    for kind in ("mesh", "components"):
        words = text(som, "rows", "--title", "", *shows(kind))
        assert words.count("(direction)") == 2
        assert max(numbers(re.sub(r"column\s\d|\d+ (rows|units)", "", words))) <= 1


def test_clusters_leave_the_colours_to_the_classes(som):
    som("train", IRIS)
    som("cluster", "iris", "--k", 3)
    pale_orange = (240, 197, 102)
    assert len(where(pixels(som, "iris", *shows("clusters")), pale_orange)) > 1000
    assert len(where(pixels(som, "iris", *shows("clusters", "labels")), pale_orange)) < 100


def test_many_tiny_cells_are_an_image_until_they_are_widened(som):
    imported(som, range(4900), "--size", "70x70")
    for width, is_image in ((200, True), (2000, False)):
        som("plot", "m", *shows("components"), "--width", width, "-o", "picture.svg")
        assert ("<image" in (som.folder / "picture.svg").read_text()) == is_image


def test_the_overview_names_everything_in_original_units(som, iris):
    som("train", IRIS)
    words = text(som, "iris")
    for name in ["U-matrix", "Hits", "Training", "150 rows", "petal_width", "versicolor"]:
        assert name in words
    ticks = numbers(text(som, "iris", "--title", "", *shows("components:sepal_length")))
    assert len(ticks) >= 3
    assert re.findall(r"\w+_\w+", text(som, "iris", *shows("components:p*"))) == [
        "petal_length",
        "petal_width",
    ]
    assert iris[:, 0].min() <= min(ticks) < max(ticks) <= iris[:, 0].max()


def test_frequencies_add_up_to_the_rows_of_each_class(som):
    som("train", IRIS)
    counts = re.findall(r"(se|ve|vi)\S*?\((\d+)\)", text(som, "iris", *shows("frequencies")))
    for name in ("se", "ve", "vi"):
        assert sum(int(count) for found, count in counts if found == name) == 50


def test_principal_components_explain_what_numpy_finds(som, iris):
    som("train", IRIS)
    variances = np.linalg.eigvalsh(np.corrcoef(iris.T))[::-1]
    words = text(som, "iris", *shows("mesh:pc2,pc1"))
    for number in (1, 2):
        assert f"{variances[number - 1] / 4:.0%}" in words


@pytest.mark.parametrize(
    ("column", "flags", "wanted"),
    [
        (1e9 + np.linspace(0, 1, 200), [], {1e9 + 0.4, 1e9 + 0.6}),
        (np.linspace(-3e-7, 3e-7, 200), [], {-1e-7, 0, 1e-7}),
        (np.logspace(0, 6, 200), ["--normalize", "arcsinh"], {100, 1000, 1e5}),
    ],
)
def test_ticks_suit_the_column(som, column, flags, wanted):
    som("train", som.write("x.npy", np.column_stack([column, column])), "--size", "2x20", *flags)
    assert wanted <= set(numbers(text(som, "x", *shows("components:1"))))


@pytest.mark.parametrize(
    "flags",
    [
        "--size 3x3",
        "--size 1x1",
        "--size 1x40 --shape cyl",
        "--size 30x1",
        "--size 4x3x3 --lattice rect --shape toroid",
        "--size 1x1x4 --lattice rect",
        "--units 20 --algorithm neural-gas",
        "--units 1 --algorithm neural-gas",
    ],
)
def test_every_form_of_map_draws_every_kind_or_says_why_not(som, flags):
    som.attempt("train", IRIS, *flags.split())
    assert "petal_width" in text(som, "iris")
    for kind in KINDS.split():
        done = som.attempt("plot", "iris", *shows(kind), "--width", 200, "-o", "one.png")
        may_fail = kind in ("umatrix", "distances", "grid", "surface") and flags != "--size 3x3"
        assert done.returncode == 0 or (may_fail and "INVALID_ARGUMENT" in done.stderr), kind


def test_wide_maps_keep_their_titles(som):
    imported(som, np.random.default_rng(1).random((9, 800)), "--size", "3x3")
    assert "24 of the 800 columns" in text(som, "m")
    titles = re.findall(r"column (\d+)", text(som, "m", *shows("components")))
    assert sorted(map(int, titles)) == list(range(1, 801))


def test_snapshots_are_drawn_each(som):
    som("train", IRIS, "--snapshots", "1,3")
    assert re.findall(r"step (\d+)", text(som, "iris", "--snapshots", "1,3")) == ["1", "3"]


def test_formats_and_sizes(som):
    som("train", IRIS)
    assert pixels(som, "iris", "--width", 640).shape[1] == 640
    first = (som.folder / "picture.png").read_bytes()
    pixels(som, "iris", "--width", 640)
    assert (som.folder / "picture.png").read_bytes() == first
    assert np.ptp(pixels(som, "iris", "--palette", "grey"), axis=2).max() < 25
    svg = ET.fromstring(som("plot", "iris", "--width", 500, "--output-format", "svg", "-o", "-"))
    assert svg.get("width") == "500pt"
    assert not svg.findall(".//{*}image")


def test_any_text_can_be_a_label(som):
    label = "<b>&é\ufffe\x1b"
    rows = [f"{i},{label if i < 5 else 'x' * 5000}" for i in range(10)]
    som("train", som.write("odd.csv", "\n".join(["<script>,kind", *rows])), "--size", "2x2")
    words = text(som, "odd")
    assert "<b>&é" in words
    assert "<script>" in words
    svg = ET.fromstring(som("plot", "odd", "--output-format", "svg", "-o", "-"))
    assert not svg.findall(".//{*}script")


def test_rows_under_a_reused_name_are_not_the_training_rows(som):
    som("dataset", "add", "rows", IRIS)
    som("train", "rows")
    som("plot", "rows", *shows("mesh"), "-o", "mesh.png")
    som("dataset", "rm", "rows")
    som("dataset", "add", "rows", IRIS)
    som("label", "rows", IRIS)
    assert "give SOURCE" in som.error("plot", "rows", *shows("mesh"), "-o", "mesh.png")
    assert "150 rows" in text(som, "rows")


def test_refusals_name_the_fix_and_leave_no_file(som):
    imported(som, np.random.default_rng(1).random((9, 1001)), "--size", "3x3")
    for args, wanted in {
        "--show pie": "choose from umatrix",
        "--show umatrix+dots": "not an overlay",
        "--show mesh+hits": "takes no overlay",
        "--show hits:1": "takes no columns",
        "--show components:mass": 'no column "mass"',
        "--show prototypes:1,2,3,4": "three columns at most",
        "--show components": "1001 panels",
        "--show hits": "give SOURCE",
        "--show labels": "--label",
        "--show clusters": "som cluster",
        "--show training": "no training curve",
        "--snapshots 5": "--snapshots",
        "--marker-size 1": "--show mesh",
        "--view 0,nan": "--view",
        "--across 0": "--across",
        "--width 20000": "--width",
        "--width 15000": "pixels",
        "--show umatrix " * 65: "65 views",
    }.items():
        assert wanted in som.error("plot", "m", *args.split(), "-o", "no.png"), args
    assert ".png, .svg or .pdf" in som.error("plot", "m", "-o", "no.jpg")
    assert not list(som.folder.glob("no.*"))
