"""A 10x10 map learns four classes in eight dimensions, and classifies fresh rows."""

import json

import numpy as np
from command import som, som_table, work_in, write_csv

work_in("four_classes")

# The classes are unit Gaussians on the corners of a square. Six of the eight columns are noise.
centres = np.zeros((4, 8))
centres[:, :2] = [(0, 0), (4, 0), (4, 4), (0, 4)]
rng = np.random.default_rng(1)
for name in ("train.csv", "fresh.csv"):
    classes = np.repeat(np.arange(4), 500)
    rows = rng.normal(centres[classes])
    labels = np.array(list("ABCD"))[classes]
    write_csv(name, [*(f"x{i}" for i in range(8)), "class"], np.column_stack([rows, labels]))

# Training does not see the labels: afterwards, each unit takes the class of most of its rows.
# The columns share a unit. Scaling each to variance 1 would shrink the two that matter.
som("train train.csv --map example-classes --size 10x10 --label class --normalize none")

# Units are numbered down the columns. A dot is a unit that won no row.
grid = np.full(100, ".")
labelled = som_table("map label example-classes")
grid[labelled["unit"]] = labelled["label"]
for number, row in enumerate(grid.reshape(10, 10).T):
    print(" " * (number % 2) + " ".join(row))

score = json.loads(som("quality example-classes fresh.csv --json"))["score"]
print(f"accuracy on fresh rows: {int(score['correct']) / int(score['rows']):.2%}")
