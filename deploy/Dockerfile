# From the top of the checkout: docker build -f deploy/Dockerfile -t tailcut .
ARG PYTHON=python:3.14-slim-bookworm

FROM ${PYTHON} AS build
WORKDIR /src
COPY deploy/build-requirements.txt deploy/requirements.txt ./
RUN python -m venv /opt/build \
 && /opt/build/bin/pip install --require-hashes --only-binary :all: -r build-requirements.txt
RUN python -m venv /opt/tailcut \
 && /opt/tailcut/bin/pip install --require-hashes --only-binary :all: -r requirements.txt
COPY pyproject.toml README.md ./
COPY domain domain
COPY projections projections
COPY service service
RUN /opt/build/bin/hatchling build -t wheel \
 && /opt/tailcut/bin/pip install --no-index dist/*.whl

FROM ${PYTHON}
RUN useradd --uid 10001 tailcut && install -d -o tailcut -m 700 /data /keys
COPY --from=build /opt/tailcut /opt/tailcut
ENV PATH=/opt/tailcut/bin:$PATH TAILCUT_HOST=0.0.0.0 TAILCUT_PORT=8000
# By number, so that an orchestrator can tell that it is not root.
USER 10001
# Without TAILCUT_DATABASE the games are in /data/tailcut.db.
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=5s --timeout=8s --start-period=30s CMD ["python", "-c", \
    "import http.client as h, os; c = h.HTTPConnection('127.0.0.1', int(os.environ['TAILCUT_PORT'])); c.request('GET', '/health/ready'); assert c.getresponse().status == 200"]
ENTRYPOINT ["tailcut"]
CMD ["serve"]
