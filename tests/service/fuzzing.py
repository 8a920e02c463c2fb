"""A hook that keeps Schemathesis from waiting, and from sending what no schema can rule out."""

from contextlib import suppress

import schemathesis


@schemathesis.hook
def before_call(context, case, kwargs):
    query = case.query if isinstance(case.query, dict) else {}
    with suppress(TypeError, ValueError, OverflowError):
        if 0 < float(query.get("wait")) <= 60:
            query["wait"] = 0.001
    if case.meta and case.meta.generation.mode.is_positive:
        query.pop("cursor", None)  # Only the server can make one.
        if str(query.get("viewer")).isdigit():
            query["viewer"] = "1"  # Every table has this seat.
