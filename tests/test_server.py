import re
import socket
import subprocess
import urllib.request
from urllib.parse import urlsplit

import plotly
import psutil
import pytest
from plotly.offline import get_plotlyjs

from app import create_app
from gpgm_core.jobs.queue import Queue

from .support import GPGM, finished_run, serving

pytestmark = pytest.mark.processes


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "127.0.0.1:8050"}, 200),
        ({"Host": "localhost:8050", "Origin": "http://localhost:8050"}, 200),
        ({"Host": "other.example"}, 400),
        ({"Host": "other.example", "Origin": "http://other.example"}, 400),
        ({"Host": "localhost:8050", "Origin": "http://other.example"}, 403),
        ({"Host": "localhost:8050", "Origin": "http://localhost:9000"}, 403),
        ({"Host": "localhost:8050", "Origin": "null"}, 403),
    ],
)
def test_foreign_hosts_and_origins_are_refused(workspace, headers, status):
    client = create_app(Queue(workspace)).server.test_client()
    assert [client.get(path, headers=headers).status_code for path in ("/", "/_dash-layout")] == [
        status
    ] * 2


def test_plotly_is_served_as_it_ships_and_can_be_cached(workspace):
    client = create_app(Queue(workspace)).server.test_client()
    page = client.get("/").text
    address = re.search(r'<meta name="plotly-script" content="([^"]+)"', page)[1]
    assert plotly.__version__ in address

    with client.get(address) as response:
        assert response.data == get_plotlyjs().encode()
    assert response.mimetype == "text/javascript"
    assert response.cache_control.public
    assert response.cache_control.max_age == 365 * 24 * 60 * 60
    assert not response.cache_control.no_cache

    with client.get(address, headers={"If-None-Match": response.headers["ETag"]}) as again:
        assert again.status_code == 304


def test_the_server_listens_on_loopback_alone(workspace):
    finished_run(workspace)
    with serving(workspace) as address, urllib.request.urlopen(address) as response:
        assert response.status == 200
        sockets = [
            found for child in psutil.Process().children() for found in child.net_connections()
        ]
        assert {
            found.laddr.ip for found in sockets if found.laddr.port == urlsplit(address).port
        } == {"127.0.0.1"}


def test_a_busy_port_is_named_and_starts_nothing(workspace):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        result = subprocess.run(
            [*GPGM, "serve", f"--port={port}"], capture_output=True, text=True, timeout=60
        )
    assert result.returncode == 1
    assert result.stderr == f"Error: Port {port} is already in use. Choose another with --port.\n"
    assert not workspace.runs()


def test_a_figure_that_a_sketch_cannot_show_whole_is_sent_for_plotly(workspace):
    run = finished_run(workspace, max_depth=6, positions=7)
    client = create_app(Queue(workspace)).server.test_client()

    def is_sketched(what, **options):
        query = {"run": run.name, "generation": 1, "sketch": "true", **options}
        answer = client.get(f"/figure/{what}", query_string=query).json
        assert ("sketch" in answer) != ("data" in answer)
        return "sketch" in answer

    largest = run.population(1).sizes.argmax()
    assert is_sketched("network")
    assert not is_sketched("network", program=f"1,{largest + 1}")  # It has tags where it is cut.
    assert not is_sketched("fitness")
