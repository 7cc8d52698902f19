"""Forecasts tomorrow's hourly electric load, by filling in the missing half of a row."""

import numpy as np
from command import som, som_table, work_in, write_csv

DAYS = 4 * 364
HELD_OUT = 364

work_in("forecast")

# Four years of load in MW. Working days and weekends differ in shape, and the level follows the
# season and the weather, which lingers for days.
rng = np.random.default_rng(1)
day, hour = np.arange(DAYS), np.arange(24)
morning, noon, evening = (np.exp(-(((hour - peak) / 3) ** 2)) for peak in (8, 13, 19))
weekend = day % 7 >= 5
shape = np.where(
    weekend[:, None], 0.9 + 0.2 * noon + 0.3 * evening, 1 + 0.5 * morning + 0.4 * evening
)
weather = np.convolve(rng.normal(0, 0.02, DAYS), 0.85 ** np.arange(30))[:DAYS]
level = 1000 * (1 + 0.15 * np.cos(2 * np.pi * day / 364) + weather)
load = level[:, None] * shape * rng.normal(1, 0.01, shape.shape)
np.save("load.npy", load)

# A row is what is known at midnight, then the next day's load. Dividing both days by the mean of
# the first leaves only their shapes, so one unit serves summer and winter alike.
known = [f"today{h}" for h in hour] + ["weekend_tomorrow"]
wanted = [f"tomorrow{h}" for h in hour]
scale = load[:-1].mean(axis=1, keepdims=True)
rows = np.column_stack([load[:-1] / scale, weekend[1:], load[1:] / scale])
write_csv("past.csv", known + wanted, rows[:-HELD_OUT])
som("train past.csv --map example-load --size 6x6 --normalize none --preset zero-radius")

# The last year's rows lack tomorrow. Each finds its winner by what it has, and takes the rest.
write_csv("midnights.csv", known, rows[-HELD_OUT:, : len(known)])
filled = som_table("fill example-load midnights.csv " + " ".join(f"--add {c}" for c in wanted))
forecast = np.column_stack([filled[column] for column in wanted]) * scale[-HELD_OUT:]
np.save("forecast.npy", forecast)

print("Mean absolute error over the last year, in percent")
for name, guess in {
    "the map": forecast,
    "as the day before": load[-HELD_OUT - 1 : -1],
    "as a week before": load[-HELD_OUT - 7 : -7],
}.items():
    print(f"{name}: {100 * np.abs(guess / load[-HELD_OUT:] - 1).mean():.2f}")
