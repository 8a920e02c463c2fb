"""URLs as libpq defines them, against a cluster that wants TLS and a password."""

import shutil
import subprocess
from urllib.parse import quote

import psycopg
import pytest

from tailcut_service.store.errors import StoreError
from tailcut_service.store.store import Store
from tests.postgres import Cluster
from tests.programs import free_port, require_program
from tests.service.archives import run

PASSWORD = "hush@hush/hush:%?# é"
ENCODED = quote(PASSWORD, safe="")


def certify(folder, name):
    command = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=127.0.0.1"
    files = ["-keyout", folder / f"{name}.key", "-out", folder / f"{name}.crt"]
    openssl = require_program("openssl", "openssl")
    subprocess.run([openssl, *command.split(), *files], check=True, capture_output=True)
    return folder / f"{name}.crt"


@pytest.fixture(scope="module")
def secure():
    with Cluster() as cluster:
        data = cluster.create().data
        certify(data, "server")
        shutil.chown(data / "server.key", data.owner())
        (data / "postgresql.auto.conf").write_text("ssl = on\n")
        (data / "pg_hba.conf").write_text(
            "local all all trust\n"
            "host all tailcut 127.0.0.1/32 trust\n"
            "hostssl all ada 127.0.0.1/32 scram-sha-256\n"
        )
        cluster.start().execute(f"CREATE ROLE ada LOGIN PASSWORD '{PASSWORD}'")
        cluster.execute("CREATE DATABASE cards OWNER ada")
        yield cluster


@pytest.fixture
def url(secure):
    return f"postgresql://ada:{ENCODED}@127.0.0.1:{secure.port}/cards"


def ask(url, question):
    """The answer, from a store that has shown that it can write."""
    with Store(url) as store:
        store.players.register("Ada")
        assert "hush" not in store.database.label
        return store.database.query(question)[0][0]


def refusal(url):
    done = run("export", "--database", url)
    assert (done.exit_code, done.output.count("\n")) == (1, 1), done.output
    assert "hush" not in done.output
    return done.output


def test_a_server_plays_with_every_connection_over_verified_tls(secure, url, start_server):
    server = start_server(f"{url}?sslmode=verify-full&sslrootcert={secure.data}/server.crt")
    assert server.register().create()["status"] == "playing"
    assert secure.execute(
        "SELECT DISTINCT ssl, application_name FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) "
        "WHERE usename = 'ada'"
    ) == [(True, "tailcut")]
    assert "hush" not in server.output()


def test_sslmode_refuses_what_it_should(url, cluster, tmp_path):
    stranger = certify(tmp_path, "stranger")
    assert "certificate verify failed" in refusal(f"{url}?sslmode=verify-ca&sslrootcert={stranger}")
    assert "no encryption" in refusal(f"{url}?sslmode=disable")
    assert "does not support SSL" in refusal(f"{cluster.url()}?sslmode=require")


def test_of_several_hosts_the_one_that_fits_is_taken(secure, cluster):
    name = cluster.new_database().rpartition("/")[2]
    secure.execute(f"CREATE DATABASE {name}")
    secure.execute(f"ALTER DATABASE {name} SET default_transaction_read_only = on")
    hosts = ",".join(f"127.0.0.1:{port}" for port in (free_port(), secure.port, cluster.port))
    url = f"postgres://tailcut@{hosts}/{name}"
    assert ask(f"{url}?target_session_attrs=read-write", "SHOW port") == str(cluster.port)
    with pytest.raises(StoreError, match="read-only"):
        Store(url)


@pytest.mark.parametrize(
    "form",
    [
        "postgresql:///cards?host={folder}&port={port}&user=ada",
        "postgresql://ada@{folder}:{port}/cards",
    ],
)
def test_a_unix_socket(secure, form):
    url = form.format(folder=quote(str(secure.folder), safe=""), port=secure.port)
    assert ask(url, "SELECT inet_server_addr() IS NULL")


def test_a_name_may_hold_any_character_if_it_is_encoded(cluster):
    cluster.execute('CREATE DATABASE "a@b=c"')
    assert ask(cluster.url("a%40b%3Dc"), "SELECT current_database()") == "a@b=c"


def test_libpqs_variables_fill_in_what_the_url_leaves_out(secure, monkeypatch):
    given = {"HOST": "127.0.0.1", "PORT": secure.port, "USER": "ada", "PASSWORD": PASSWORD}
    for name, value in (given | {"DATABASE": "cards", "APPNAME": "mine"}).items():
        monkeypatch.setenv(f"PG{name}", str(value))
    assert ask("postgresql://", "SHOW application_name") == "mine"


def test_a_search_path_keeps_two_services_apart(cluster, tmp_path):
    url = cluster.new_database()
    with psycopg.connect(url) as connection:
        connection.execute('CREATE SCHEMA north; CREATE SCHEMA "South"')
    north, south = (f"{url}?options=-csearch_path%3D{name}" for name in ("north", "%22South%22"))
    stored = run("simulate", "dragons_tail", "--games", 1, "--seats", 3, "--database", north)
    assert stored.exit_code == 0, stored.output
    assert run("copy", "--database", north, "--to", south).exit_code == 0
    assert run("export", "--database", north).output == run("export", "--database", south).output
    assert [ask(it, "SELECT COUNT(*) FROM players") for it in (north, north, south)] == [1, 2, 1]
    assert "not a Tailcut database" in refusal(url)
    assert "search_path" in refusal(f"{url}?options=-csearch_path%3Dnowhere")


def test_a_failure_to_connect_names_its_cause(url, secure):
    assert "password authentication failed" in refusal(url.replace(ENCODED, "hush"))
    assert '"none" does not exist' in refusal(url.replace("/cards", "/none"))
    assert "refused" in refusal(url.replace(f":{secure.port}/", f":{free_port()}/"))


@pytest.mark.parametrize(
    "form",
    [
        "postgresql://ada:hush@hush@{place}/cards",
        "postgresql://ada:hush/hush@{place}/cards",
        "postgresql://ada:hush%zz@{place}/cards",
        "postgresql://ada:hush%00@{place}/cards",
        "postgresql://ada:hush%ff@{place}/cards",
        "postgresql://ada:hush\udcff@{place}/cards",
        "postgresql://ada:hush hush@{place}/cards",
        "postgresql://ada:hush",
        "postgresql://ada:hush@[{place}/cards",
        "postgresql://ada:hush@{place}/cards?sslmode=sometimes",
        "postgresql://ada:hush@{place}/cards?connect_timeout=soon",
        "postgresql://ada@{place}/cards?pasword=hush",
        "postgresql://ada@{place}/cards?password=hush&hush",
        "postgresql://ada@{place}/cards&password=hush",
        "postgresql+psycopg://ada:hush@{place}/cards",
        "POSTGRESQL://ada:hush@{place}/cards",
        "jdbc:postgresql://ada:hush@{place}/cards",
        "postgresql:/ada:hush@{place}/cards",
        "postgresql//ada:hush@{place}/cards",
        '"postgresql://ada:hush@{place}/cards"',
        " postgresql://ada:hush@{place}/cards",
        "ada:hush@{place}/cards",
        "user=ada password=hush",
        "user=ada password = hush",
    ],
    ids=ascii,
)
def test_no_slip_in_a_url_shows_the_password(secure, form):
    refusal(form.format(place=f"127.0.0.1:{secure.port}"))
