"""Who plays with whom and against whom in a tournament. All of it follows from a seed.

A change to what these functions return would make `tailcut tournament check` fail old draws.
"""
