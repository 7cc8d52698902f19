"""Seeded malformed requests to every method leave the server up, and any sanitizer quiet.

SOM_FUZZ_CALLS and SOM_FUZZ_SEED make a longer or another run.
"""

import io
import math
import os
import random
from collections import Counter

import numpy as np
from google.protobuf.descriptor import FieldDescriptor as Field
from programs import IRIS, PATIENCE, ROOT, Som
from wire import METHODS, call, connect, encode, path_of, request_type

CALLS = int(os.environ.get("SOM_FUZZ_CALLS", 100))
SEED = os.environ.get("SOM_FUZZ_SEED", "0")

CSV = IRIS.read_bytes()
COLUMNS = CSV.decode().splitlines()[0].split(",")
WORDS = [*COLUMNS, "iris", "iris@1", "iris@0", "iris@99999999999999999999", "@", "1", "5", "-1"]
WORDS += ["", " ", ",", ";", '"', "\0", "%s%n", "../x", "é𝄞", "x" * 5000, "setosa", "utf-16"]
WORDS += [f"a.{kind}" for kind in ("csv", "npy", "cod", "data", "som", "png", "svg", "json", "gz")]
REALS = [0, -0.0, 0.01, 0.5, 1, 2, -1, 1e-45, 1e-300, 3e38, 1e300, math.inf, -math.inf, math.nan]
INTEGERS = {
    Field.CPPTYPE_INT32: [-1, -(2**31), 2**31 - 1],
    Field.CPPTYPE_INT64: [-1, -(2**63), 2**31, 2**63 - 1],
    Field.CPPTYPE_UINT32: [2**32 - 1],
    Field.CPPTYPE_UINT64: [2**64 - 1],
}


def npy(rows):
    np.save(file := io.BytesIO(), rows)
    return file.getvalue()


class Mangler:
    """Requests that are mostly sound, so that they get past the first checks."""

    def __init__(self, path, files):
        self.random = random.Random(SEED + path)
        self.files = files
        self.method = METHODS[path]
        self.type = request_type(path)

    def chance(self, share):
        return self.random.random() < share

    def damage(self, data):
        data = bytearray(data)
        for _ in range(self.random.randint(1, 4)):
            # Headers are at the front.
            at = self.random.randint(0, min(len(data), self.random.choice([100, len(data)])))
            cut = self.random.choice([0, 1, 1, 1, 8, len(data)])
            data[at : at + cut] = self.random.randbytes(self.random.choice([0, 1, 1, 1, 8]))
        return bytes(data)

    def value(self, field):
        pick = self.random.choice
        if field.type == Field.TYPE_BYTES:
            file = pick(self.files)[1]
            return self.damage(file) if self.chance(0.7) else file
        if field.type == Field.TYPE_STRING:
            return pick(WORDS)
        if field.type == Field.TYPE_BOOL:
            return self.chance(0.8)
        if field.type == Field.TYPE_ENUM:
            return pick(field.enum_type.values).number if self.chance(0.8) else pick([-1, 99])
        if field.cpp_type in INTEGERS:
            return pick(INTEGERS[field.cpp_type]) if self.chance(0.4) else self.random.randint(0, 9)
        return pick(REALS)

    def sound_rows(self, rows):
        if self.chance(0.4):
            rows.dataset = "iris"
        elif self.chance(0.3):
            rows.packed.column_count = 4
            count = 4 * self.random.randint(0, 5)
            rows.packed.values.extend(self.random.choices([1, 2, 3] * 20 + REALS, k=count))
        else:
            rows.file.name, data = self.random.choice(self.files)
            rows.file.data = self.damage(data) if self.chance(0.5) else data

    def fill(self, message, share, depth=0):
        if message.DESCRIPTOR.name == "Rows" and self.chance(0.9):
            self.sound_rows(message)
            share /= 4
        for field in message.DESCRIPTOR.fields:
            target = getattr(message, field.name)
            repeated = field.label == Field.LABEL_REPEATED
            times = self.random.choice([1, 1, 2, 4, 30]) if repeated else 1
            if field.message_type is not None:
                wanted = self.chance(0.9 if depth == 0 and not repeated else share)
                if wanted and depth < 5 and not field.message_type.GetOptions().map_entry:
                    for _ in range(min(times, 3)):
                        inner = target.add() if repeated else target
                        inner.SetInParent()
                        few = len(field.message_type.fields) < 5
                        self.fill(inner, 0.6 if few else share, depth + 1)
            elif field.name in ("map", "name") and depth == 0 and self.chance(0.9):
                setattr(message, field.name, self.random.choice(["iris"] * 4 + [self.new_name()]))
            elif self.chance(share) and repeated:
                target.extend(self.value(field) for _ in range(times))
            elif self.chance(share) and not repeated:
                setattr(message, field.name, self.value(field))

    def new_name(self):
        return f"n{self.random.getrandbits(32)}"

    def messages(self):
        count = self.random.choice([0, 1, 1, 1, 1, 1, 2, 3]) if self.method.client_streaming else 1
        requests = [self.type() for _ in range(count)]
        for request in requests:
            self.fill(request, self.random.choice([0.05, 0.15, 0.4]))
        return [request.SerializeToString() for request in requests]


def provide(som):
    """A dataset and a labelled map, both called iris, whatever earlier calls did to them."""
    for job in som.json("job", "ls")["jobs"]:
        if job["state"] in ("JOB_STATE_QUEUED", "JOB_STATE_RUNNING"):
            som.attempt("job", "cancel", job["id"])
    som.attempt("dataset", "rm", "iris")
    som("dataset", "add", "iris", IRIS)
    som("train", "iris", "--size", "4x3")


def test_no_request_brings_the_server_down(folder, server):
    server.on_port("--memory-limit", "512MiB")
    som = Som(folder, SOM_SERVER=server.address)
    channel = connect(server.address)
    provide(som)
    files = [("a.csv", CSV), ("a.csv", CSV), ("a.npy", npy(np.arange(48.0).reshape(12, 4)))]
    files.append(("a.data", (ROOT / "tests/data/iris.data").read_bytes()))
    for name in ("a.cod", "a.som"):
        som.attempt("map", "export", "iris", "-o", name)
        files.append((name, (folder / name).read_bytes()))

    def is_up():
        return call(channel, path_of("GetStatus"), [encode("GetStatus")])[0].code().name == "OK"

    codes = Counter()
    for path, method in METHODS.items():
        mangler = Mangler(path, files)
        for number in range(CALLS if mangler.type.DESCRIPTOR.fields else 10):
            messages = mangler.messages()
            decodable = mangler.chance(0.85)
            if not decodable:
                messages = [mangler.damage(message) for message in messages]
            done, _ = call(channel, path, messages)
            code = done.code().name
            codes[code] += 1
            faults = ("UNAVAILABLE", "DEADLINE_EXCEEDED", *(["INTERNAL", "UNKNOWN"] * decodable))
            assert code not in faults, (
                f"{path} #{number}: {done.details()}\n"
                f"{[mangler.type.FromString(m) if decodable else m for m in messages]!s:.3000}\n"
                f"{server.log_path.read_text()[-6000:]}"
            )
        assert is_up()
        if not method.options.idempotency_level:
            provide(som)

    assert min(codes["OK"], codes["INVALID_ARGUMENT"]) > codes.total() / 10, codes
    server.process.terminate()
    assert server.process.wait(PATIENCE) == 0, server.log_path.read_text()[-6000:]
    assert server.log()  # Every line is JSON, which a sanitizer's would not be.
