"""Writes the files of parquetWriters.test.ts into the working folder."""
from decimal import Decimal as D

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq


def column(type, *values):
    return pa.array([*values, None], type)


scalars = pa.table({
    "u8": column(pa.uint8(), 0, 255),
    "u32": column(pa.uint32(), 1, 2**32 - 1),
    "u64": column(pa.uint64(), 2**63, 2**64 - 1),
    "i64": column(pa.int64(), -2**63, 2**63 - 1),
    "f32": column(pa.float32(), 0.1, 16777216),
    "d9": column(pa.decimal128(9, 2), D("-0.05"), D("9999999.99")),
    "d18": column(pa.decimal128(18, 0), D(-1), D("9" * 18)),
    "d50": column(pa.decimal256(50, 20), D("-1e-20"), D("9" * 30 + "." + "9" * 20)),
    "day": column(pa.date32(), -719162, 2932896),
    "ms": column(pa.timestamp("ms"), -1, 0),
    "us": column(pa.timestamp("us", "Europe/Berlin"), -1, 1711848600000001),
    "ns": column(pa.timestamp("ns"), -1, 1711848600000001000),
    "t32": column(pa.time32("ms"), 1, 86399000),
    "t64": column(pa.time64("ns"), 0, 86399999999999),
    "text": column(pa.string(), "\ufeff\ufffd", "👩‍👩‍👧"),
    "binary": column(pa.binary(), b"", b"\0\xff"),
})
for codec in ["none", "snappy", "gzip", "brotli", "zstd", "lz4"]:
    pq.write_table(scalars, f"{codec}.parquet", compression=codec)
pq.write_table(scalars, "plain.parquet", use_dictionary=False, store_decimal_as_integer=True)
pq.write_table(scalars, "v2.parquet", use_dictionary=False, data_page_version="2.0", compression="zstd")
pq.write_table(scalars.select(["ns"]), "int96.parquet", use_deprecated_int96_timestamps=True)
pq.write_table(scalars.slice(0, 0), "empty.parquet")
pq.write_table(pa.table({"text": ["x" * 3000]}), "long.parquet")

rows = range(20000)
paged = pa.table({
    "id": list(rows),
    "text": [None if n % 5 == 0 else f"text {n}" for n in rows],
    "list": [None if n % 11 == 0 else [None if k == 2 else n + k for k in range(n % 7)] for n in rows],
    "pair": [None if n % 3 == 0 else {"a": n, "b": [[str(n)], []]} for n in rows],
})
for version in ["1.0", "2.0"]:
    pq.write_table(paged, f"paged{version}.parquet", data_page_version=version, data_page_size=999, write_batch_size=77,
                   dictionary_pagesize_limit=5000, row_group_size=15000, write_page_checksum=True)

duckdb.sql("""COPY (SELECT * FROM (VALUES
  ('0193a5c2-7f10-7b3e-9a41-00ff00ff00ff'::UUID, -1.5::DECIMAL(4,2), 'b'::ENUM('a', 'b'), INTERVAL '14 months 3 days 1.5 seconds',
   '{"n": 12345678901234567890}'::JSON, [9007199254740993, NULL], MAP {1: 'one', 2: NULL}, MAP {'__proto__': 'NaN'::DOUBLE},
   {'country': 'DE', 'geo': {'lat': 1.10::DECIMAL(30,2), 'at': TIMESTAMPTZ '2024-03-31 01:30:00.000001Z'}, 'tags': ['a"b']}),
  (NULL, NULL, NULL, NULL, NULL, [], MAP {}, NULL, {'country': NULL, 'geo': NULL, 'tags': NULL}),
  (NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)
) AS t(uuid, small, choice, span, document, list, map, odd, billing)) TO 'duck.parquet'""")
