"""Writes the files beside it as pandas, Polars and PyArrow save them. The values are made up."""

import datetime as dt
import decimal
from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq

HERE = Path(__file__).parent
BIRDS = {
    "mass": [3750.5, None, 1e9 + 0.25, 4100.0],
    "age": [3, 5, 2, 9],
    "island": ["Röst", "Skye", None, "Röst"],
}

birds = pd.DataFrame(BIRDS, index=[10, 20, 25, 40]).astype({"island": "category"})
birds.to_parquet(HERE / "pandas.parquet")
pl.DataFrame(BIRDS).write_parquet(HERE / "polars.parquet", row_group_size=3)
pl.DataFrame(BIRDS).write_ipc(HERE / "polars.arrow")
pl.DataFrame(BIRDS).write_ipc_stream(HERE / "polars.arrows")
pyarrow.feather.write_feather(pa.table(BIRDS), HERE / "pyarrow.feather", chunksize=3)

noon = dt.datetime(2024, 5, 1, 12, tzinfo=dt.UTC)
types = {
    "key": pa.array([2**53 + 1, 2**53 + 3]),
    "half": pa.array([0.5, None], pa.float16()),
    "byte": pa.array([255, 7], pa.uint8()),
    "flag": pa.array([True, False]),
    "price": pa.array([decimal.Decimal("1.25"), decimal.Decimal("-3.50")]),
    "nothing": pa.nulls(2),
    "day": pa.array([noon.date(), None]),
    "moment": pa.array([noon, None], pa.timestamp("ms", "Europe/Helsinki")),
    "digits": pa.array(["1.5", "NA"]),
}
pq.write_table(pa.table(types), HERE / "types.parquet")

nested = {
    "vector": pa.array([[1, 2], None, [5, None]], pa.list_(pa.float32())),
    "pair": pa.array([[7, 8], [9, 3], [4, 6]], pa.list_(pa.int64(), 2)),
    "ragged": pa.array([[1.0], [1.0, 2.0], []]),
    "record": pa.array([{"a": 1}, {"a": 2}, {"a": 3}]),
}
pq.write_table(pa.table(nested), HERE / "nested.parquet", row_group_size=2)
pq.write_table(pa.table({"a": [1.0, 2.0], "b": [3.0, float("inf")]}), HERE / "infinite.parquet")
# A few hundred bytes that stand for 2^40 rows.
vast = pa.record_batch({"a": pa.Array.from_buffers(pa.null(), 2**40, [None])})
options = pa.ipc.IpcWriteOptions(allow_64bit=True)
with pa.ipc.new_file(HERE / "vast.arrow", vast.schema, options=options) as writer:
    writer.write_batch(vast)
