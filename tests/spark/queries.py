"""Runs in Spark: a script that makes a session, then a query. Its rows and each table's are left
as JSON."""

import json
import os
import pathlib
import runpy
import sys


def save(name, frame):
    rows = [row.asDict() for row in frame.collect()]
    pathlib.Path(f"{name}.json").write_text(json.dumps(rows))


spark = runpy.run_path(sys.argv[1])["spark"]
for table in os.listdir("fleet/tables"):
    frame = spark.read.parquet(f"fleet/tables/{table}")
    frame.createOrReplaceTempView(table)
    save(table, frame)
save("query", spark.sql(sys.argv[2]))
