"""Taking whole games out of a database and putting them into one. All of it blocks."""
