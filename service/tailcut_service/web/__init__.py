"""The pages for people: the browser table and the API's documentation."""
