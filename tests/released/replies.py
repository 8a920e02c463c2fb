def as_far_as_known(new, old):
    """A reply less the fields that it has gained since."""
    if isinstance(new, dict) and isinstance(old, dict):
        return {key: as_far_as_known(new[key], old[key]) for key in old if key in new}
    if isinstance(new, list) and isinstance(old, list) and len(new) == len(old):
        return list(map(as_far_as_known, new, old))
    return new
