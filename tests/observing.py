"""Reading a server's logs and metrics."""

import json

from prometheus_client.parser import text_string_to_metric_families

from tests.programs import eventually


def log_lines(server):
    """Every whole line but the greeting, which goes to standard output."""
    lines = server.output().split("\n")[:-1]
    return [json.loads(line) for line in lines if not line.startswith("Tailcut is at ")]


def logged(response, *servers):
    """The line that one of the servers wrote on finishing this request."""
    wanted = {"message": "request", "request_id": response.headers["x-request-id"]}

    def find():
        return [it for one in servers for it in log_lines(one) if wanted.items() <= it.items()]

    (line,) = eventually(find)
    return line


def scrape(client):
    """Each sample's value, by its name followed by its labels' values."""
    response = client.get("/metrics")
    assert response.headers["content-type"].startswith("text/plain; version=")
    return {
        " ".join([sample.name, *(it for _, it in sorted(sample.labels.items()))]): sample.value
        for family in text_string_to_metric_families(response.text)
        for sample in family.samples
    }
