"""A chain of 65 units unfolds into a curve that fills a triangle."""

import numpy as np
from command import som, work_in

STEPS = [0, 20, 100, 1000, 10000, 25000]

work_in("triangle")

# Folding a square along its diagonal gives even points in the triangle (-1, 0), (1, 0), (0, 1).
a, b = np.sort(np.random.default_rng(1).random((2, 5000)), axis=0)
points = np.column_stack([a + b - 1, b - a])
np.save("points.npy", points)

# The units start in a knot at the mean. A wide radius puts them in order, and as it shrinks the
# chain bends into the corners. Both columns are lengths, so they are not normalised.
som(
    "train points.npy --map example-triangle --size 1x65 --normalize none"
    " --algorithm sequential --init mean"
    " --phase 1000steps:20:3:0.5:linear --phase 24000steps:3:0:0.3:linear"
    f" --snapshots {','.join(map(str, STEPS))}"
)

print(" step  mean distance to a unit  length of the chain")
for step in STEPS:
    som(f"map export example-triangle --snapshot {step} -o chain-{step}.npy")
    chain = np.load(f"chain-{step}.npy")
    error = np.linalg.norm(points[:, None] - chain, axis=2).min(axis=1).mean()
    length = np.linalg.norm(np.diff(chain, axis=0), axis=1).sum()
    print(f"{step:5}  {error:23.4f}  {length:19.2f}")
