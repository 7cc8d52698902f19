"""A map beside neural gas, on four shapes and at three sizes.

A map's grid holds its units together, so some are left stretched across a hole or a bend. Neural
gas has no grid: it fits such shapes better, but says nothing about which units are neighbours.
"""

import json

import numpy as np
from command import som, work_in

work_in("shapes")

square = np.random.default_rng(1).uniform(-1, 1, (8000, 2))
x, y = square.T
radius = np.hypot(x, y)
shapes = {
    "circle": square[radius < 1],
    "square": square,
    "L": square[(x < -0.4) | (y < -0.4)],
    "horseshoe": square[(radius > 0.6) & (radius < 1) & (y > -0.6)],
}

print("shape      units  map's error  gas's error")
for shape, points in shapes.items():
    np.save(f"{shape}.npy", points[:1500])
    for side in (3, 6, 12):
        # Both end at radius 0, where only the winner moves, so the comparison is fair.
        methods = {
            "map": f"--size {side}x{side} --preset zero-radius",
            "gas": f"--units {side * side} --algorithm neural-gas",
        }
        errors = []
        for method, options in methods.items():
            name = f"example-{shape}-{method}"
            som(f"train {shape}.npy --map {name} --normalize none {options}")
            som(f"map export {name} -o {shape}-{method}-{side * side}.npy")
            errors.append(
                json.loads(som(f"quality {name} {shape}.npy --json"))["quantization_error"]
            )
        print(f"{shape:9}  {side * side:5}  {errors[0]:11.4f}  {errors[1]:11.4f}")
