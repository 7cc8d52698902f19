"""Detects a pump's faults with a map of its healthy states, then names them with a labelled map."""

import numpy as np
from command import Array, som, som_table, work_in, write_csv

SENSORS = ["speed", "flow", "pressure", "current", "vibration"]
# What each state multiplies the readings by. Most faulty readings stay within their healthy range:
# it is their combination that is wrong.
STATES = {
    "healthy": [1, 1, 1, 1, 1],
    "leak": [1, 1.1, 0.75, 1, 1],
    "blockage": [1, 0.75, 1.15, 0.95, 1],
    "bearing": [1, 1, 1, 1.15, 1.3],
}
rng = np.random.default_rng(1)


def readings(state: str, count: int) -> Array:
    """A pump between 60% and full speed, seen through sensors with 1% of noise."""
    speed = rng.uniform(0.6, 1, (count, 1))
    ideal = np.array([2900, 40, 6, 18, 3]) * speed ** np.array([1, 1, 2, 3, 1])
    return np.asarray(ideal * STATES[state] * rng.normal(1, 0.01, ideal.shape))


work_in("faults")

# Detection needs no example of a fault: a row far from every healthy prototype is an alarm.
write_csv("history.csv", SENSORS, readings("healthy", 3000))
som("train history.csv --map example-healthy --size 1x40")

# The threshold comes from healthy rows that the map has not seen, and allows 1% of false alarms.
write_csv("calibration.csv", SENSORS, readings("healthy", 2000))
threshold = np.quantile(som_table("project example-healthy calibration.csv")["distance"], 0.99)
print(f"alarm beyond a distance of: {threshold:.4f}")

# Naming a fault does need examples. Their labels pass to the units of a second map.
cases = [np.column_stack([readings(state, 500), [state] * 500]) for state in STATES]
write_csv("cases.csv", [*SENSORS, "state"], np.vstack(cases))
som("train cases.csv --map example-faults --label state --size 20x20 --preset zero-radius")

print("state     alarms  named rightly")
for state in STATES:
    write_csv(f"{state}.csv", SENSORS, readings(state, 2000))
    alarms = som_table(f"project example-healthy {state}.csv")["distance"] > threshold
    named = som_table(f"project example-faults {state}.csv")["label"] == state
    print(f"{state:8}  {alarms.mean():6.1%}  {named.mean():13.1%}")
