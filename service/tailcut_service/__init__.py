"""Everything that touches the world. Internal: the stable interfaces are HTTP and the CLI."""
