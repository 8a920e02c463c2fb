"""What every route has in common: reading requests, writing replies, and the layers around."""
