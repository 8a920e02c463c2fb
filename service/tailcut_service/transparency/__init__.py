"""The public log, and the key that signs its checkpoints and the receipts."""
