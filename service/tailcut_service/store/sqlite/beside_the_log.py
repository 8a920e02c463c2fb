"""What an append changes in the other tables, as one insert into a view of the writer's own.

As separate statements, each would wait for the interpreter lock.
"""

from collections.abc import Sequence

import msgspec

from tailcut_service.store.sql import marks
from tailcut_service.store.writes import Write, beside_the_log

_PARTS = list(beside_the_log([]))


def _fields(count: int) -> str:
    return ", ".join(f"json_extract(value, '$[{index}]')" for index in range(count))


SET_UP = f"""
PRAGMA temp_store = MEMORY;
CREATE TEMP VIEW batch ({", ".join(_PARTS)}) AS VALUES ({", ".join(["NULL"] * len(_PARTS))});
CREATE TEMP TRIGGER keep INSTEAD OF INSERT ON batch BEGIN
    DELETE FROM live_games WHERE game IN (SELECT value FROM json_each(NEW.ended));
    INSERT INTO live_games SELECT {_fields(6)} FROM json_each(NEW.live) WHERE TRUE
    ON CONFLICT (game) DO UPDATE
    SET version = excluded.version, waits_for = excluded.waits_for, due = excluded.due;
    DELETE FROM turns WHERE game IN (SELECT value FROM json_each(NEW.games));
    INSERT INTO turns SELECT {_fields(6)} FROM json_each(NEW.turns);
    DELETE FROM members WHERE game IN (SELECT value FROM json_each(NEW.reseated));
    INSERT INTO members SELECT {_fields(3)} FROM json_each(NEW.members);
    INSERT INTO notices SELECT (
        SELECT 2 * rowid FROM stored_events
        WHERE (originator_id, originator_version) = ({_fields(2)})
    ), {_fields(5)} FROM json_each(NEW.notices);
END
"""
KEEP_BESIDE_THE_LOG = f"INSERT INTO batch VALUES ({marks(_PARTS)})"


def beside_as_json(writes: Sequence[Write]) -> list[str]:
    return [msgspec.json.encode(part).decode() for part in beside_the_log(writes).values()]
