"""SQL over a dataset, in DuckDB."""

from pathlib import Path

import duckdb
import pyarrow as pa

from tailcut_service.dataset.columns import PLAYERS, SCHEMAS
from tailcut_service.dataset.folder import files_of


def is_dataset(folder: Path) -> bool:
    return any((folder / table).is_dir() for table in SCHEMAS)


def connect(folder: Path) -> duckdb.DuckDBPyConnection:
    """With a view for each table, even one that has no rows yet."""
    database = duckdb.connect(config={"autoinstall_known_extensions": False})
    database.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
    for table, schema in SCHEMAS.items():
        if files := [str(file) for file in files_of(folder, table)]:
            rows = database.read_parquet(files, hive_partitioning=table != PLAYERS)
        else:
            month = [] if table == PLAYERS else [("month", pa.string())]
            rows = database.from_arrow(pa.schema([*schema, *month]).empty_table())
        rows.create_view(table)
    return database
