"""SQL over a dataset, in DuckDB."""

import glob
from collections.abc import Iterable
from pathlib import Path

import duckdb
import pyarrow as pa

from tailcut_service.dataset.columns import EARLIER_SCHEMAS, GAMES, PLAYERS, SCHEMAS
from tailcut_service.dataset.files import NAMES, Files, Unusable, how_to_get_the_newer_columns

_MONTH = "regexp_extract(filename, '.*month=([0-9-]{7})', 1)"
"""A file's month. DuckDB's own reading of partitions would take `seats=5` above it for one too."""
_ROUNDS, _SEATS = "snoozer_rounds", "seats"


class Views:
    """A DuckDB database in memory, with a view of each of a dataset's tables."""

    def __init__(self, folder: Path) -> None:
        if not any((folder / table).is_dir() for table in SCHEMAS):
            raise Unusable(f"{folder} holds no dataset. Write one with tailcut dataset.")
        self._folder, self._files = folder, Files(folder)
        self._database = duckdb.connect(config={"autoinstall_known_extensions": False})
        self._database.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
        self._hides_seats = False
        self._lacks_names = bool(self._files.of(GAMES)) and not self._files.of(PLAYERS)
        for table in self._files.schemas:
            if not (table == PLAYERS and self._lacks_names):
                self._create_view(table)

    def close(self) -> None:
        self._database.close()

    def statements(self, sql: str) -> list[duckdb.Statement]:
        return self._database.extract_statements(sql)

    def run(self, statement: duckdb.Statement) -> duckdb.DuckDBPyRelation:
        """Return the statement's result. A SELECT runs only when that is read."""
        try:
            return self._run_with_one_seats_column(statement)
        except (duckdb.BinderException, duckdb.CatalogException) as error:
            advice = [how_to_get_the_newer_columns(self._folder)] * self._files.is_earlier
            if self._lacks_names:
                advice.append(f"{self._folder / NAMES} is missing. Run tailcut dataset again.")
            raise Unusable("\n".join([str(error), *advice])) from None

    def _run_with_one_seats_column(self, statement: duckdb.Statement) -> duckdb.DuckDBPyRelation:
        """Run a statement, and hide the rounds' `seats` from it if it also has that of `games`.

        Queries that were written before rounds had the column join the two tables to get it.
        """
        if self._hides_seats:
            self._hide_seats(False)
        try:
            result = self._run(statement)
            if result.columns.count(_SEATS) < 2 or statement.type != duckdb.StatementType.SELECT:
                return result
        except duckdb.BinderException as error:
            if f'ambiguous reference to column name "{_SEATS}"' not in str(error).lower():
                raise
        try:
            self._hide_seats(True)
            return self._run(statement)
        except duckdb.BinderException:  # The statement names the rounds' own column too.
            self._hide_seats(False)
            return self._run(statement)

    def _hide_seats(self, hides: bool) -> None:
        self._hides_seats = hides
        self._create_view(_ROUNDS, without=[_SEATS] * hides)

    def _run(self, statement: duckdb.Statement) -> duckdb.DuckDBPyRelation:
        if statement.type == duckdb.StatementType.SELECT:
            return self._database.sql(statement)
        return self._database.from_arrow(self._database.execute(statement).to_arrow_table())

    def _create_view(self, table: str, without: Iterable[str] = ()) -> None:
        schema = self._files.schemas[table]
        if files := [glob.escape(str(file.absolute())) for file in self._files.of(table)]:
            rows = self._database.read_parquet(files, hive_partitioning=False, filename=True)
        else:
            rows = self._database.from_arrow(
                schema.append(pa.field("filename", pa.string())).empty_table()
            )
        columns = [f'"{name}"' for name in schema.names if name not in without]
        if table != PLAYERS:  # The newer columns go last, for programs that read CSV by position.
            columns.insert(len(EARLIER_SCHEMAS.get(table, schema)), f"{_MONTH} AS month")
        rows.project(", ".join(columns)).create_view(table)
