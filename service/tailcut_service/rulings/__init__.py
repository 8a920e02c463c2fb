"""The operator's remedies for abuse: making a ruling, and carrying it out on every server."""
