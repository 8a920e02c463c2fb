"""All of history as Parquet files. It needs the extra `data`."""
