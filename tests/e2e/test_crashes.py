"""Kills the server at random moments of mixed work. SOM_CRASHES=200 is the long form."""

import os
import random
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from programs import wait_until

CRASHES = int(os.environ.get("SOM_CRASHES", "12"))
SEED = int(os.environ.get("SOM_CRASH_SEED", "0"))
FLAGS = ("--checkpoint-interval", "0.005")
LONGEST_LIVES = (0.1, 0.4, 0.4, 0.4, 0.8, 2.5)
# The last is large enough to be spooled.
SHAPES = {"small.npy": (200, 3), "medium.npy": (5_000, 8), "large.npy": (40_000, 32)}
TRAININGS = [
    ("small.npy",),
    ("medium.npy", "--size", "20x20", "--phase", "60:6:1"),
    ("medium.npy", "--size", "20x20", "--algorithm", "sequential", "--phase", "8:6:1"),
    ("medium.npy", "--units", "100", "--algorithm", "neural-gas", "--phase", "4:6:1"),
    ("large.npy", "--size", "8x8", "--phase", "3:2:1"),
]


class User:
    """Works on names of its own, and remembers what the server acknowledged."""

    def __init__(self, som, name, tables, codebooks):
        self.som, self.name, self.tables, self.codebooks = som, name, tables, codebooks
        self.random = random.Random(f"{SEED}{name}")
        self.kept = {"dataset": {}, "map": {}}
        self.made = self.deleted = 0
        self.working = True

    def work(self):
        while self.working:
            self.random.choices([self.upload, self.train, self.delete], [2, 3, 3])[0]()

    def create(self, command):
        """A call that finds no server does nothing. One that loses it rides that out, or
        else knows that nothing was stored."""
        self.made += 1
        name = f"{self.name}-{self.made}"
        while (done := self.som.attempt(*command(name))).returncode != 0:
            assert "UNAVAILABLE" in done.stderr or "send them again" in done.stderr
            time.sleep(0.01)
        return name

    def upload(self):
        file = self.random.choice(list(SHAPES))
        self.kept["dataset"][self.create(lambda name: ("dataset", "add", name, file))] = file

    def train(self):
        training = self.random.choice(TRAININGS)
        self.kept["map"][self.create(lambda name: ("train", *training, "--map", name))] = training

    def delete(self):
        kind = self.random.choice(list(self.kept))
        if len(self.kept[kind]) < 3:
            return
        name = self.random.choice(list(self.kept[kind]))
        self.check(kind, name)
        tried = False
        while (done := self.som.attempt(kind, "rm", name)).returncode != 0:
            if tried and "NOT_FOUND" in done.stderr:
                break
            assert "UNAVAILABLE" in done.stderr
            tried = True
        del self.kept[kind][name]
        self.deleted += 1

    def check(self, kind, name):
        file = self.som.folder / f"{self.name}.npy"
        while (done := self.som.attempt(kind, "export", name, "-o", file)).returncode != 0:
            assert "UNAVAILABLE" in done.stderr
        wanted = self.tables if kind == "dataset" else self.codebooks
        assert np.array_equal(np.load(file), wanted[self.kept[kind][name]])


def test_nothing_acknowledged_is_lost_and_nothing_is_half_made(som, server):
    values = np.random.default_rng(SEED)
    tables = {file: values.normal(size=shape).astype(np.float32) for file, shape in SHAPES.items()}
    for file, table in tables.items():
        som.write(file, table)
    codebooks = {}
    for training in TRAININGS:
        som("train", *training, "--map", "calm")
        codebooks[training] = som.codebook("calm")
    som("map", "rm", "calm")
    uploaded = som.names("dataset")

    users = [User(som, name, tables, codebooks) for name in ("ann", "bob", "cy")]
    moments = random.Random(SEED)
    server.restart(*FLAGS)
    with ThreadPoolExecutor(len(users)) as pool:
        work = [pool.submit(user.work) for user in users]
        try:
            for _ in range(CRASHES):
                time.sleep(moments.uniform(0, moments.choice(LONGEST_LIVES)))
                server.restart(*FLAGS)
        finally:
            for user in users:
                user.working = False
        for future in work:
            future.result()

    kept = {kind: [name for user in users for name in user.kept[kind]] for kind in users[0].kept}
    assert sorted(som.names("dataset")) == sorted(kept["dataset"] + uploaded)
    maps = som.json("map", "ls")["maps"]
    assert {(map["name"], map["revision"]) for map in maps} == {(name, 1) for name in kept["map"]}
    for user in users:
        for kind, names in user.kept.items():
            for name in names:
                user.check(kind, name)
    jobs = som.json("job", "ls")["jobs"]
    assert {job["state"] for job in jobs} == {"JOB_STATE_SUCCEEDED"}
    names = [job["spec"]["map"] for job in jobs[: -len(TRAININGS)]]
    assert len(names) == len(set(names)) > 0
    wait_until(lambda: len(server.blobs()) == len(uploaded) + sum(map(len, kept.values())))
    print(f"{sum(u.made for u in users)} made, {sum(u.deleted for u in users)} deleted")
