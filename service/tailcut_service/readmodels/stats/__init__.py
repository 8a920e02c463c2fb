"""Facts and figures, with a read model for each subject."""
