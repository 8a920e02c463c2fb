"""All of history as Parquet files. This package needs the extra `data`."""
