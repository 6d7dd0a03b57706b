"""What the routes for exports and figures answer, without a browser."""

import json

import pytest

from app import create_app
from callbacks import downloads
from gpgm_core.cautions import caution
from gpgm_core.jobs.queue import Queue

from .support import finished_run


@pytest.fixture
def run(workspace):
    return finished_run(workspace)


@pytest.fixture
def client(workspace, run):
    return create_app(Queue(workspace)).server.test_client()


def cautions_of(answer):
    return json.loads(answer.headers["X-Cautions"])


@pytest.mark.parametrize(
    "address", ["rival?versus_generation={}", "program?program={},1", "network?generation={}"]
)
def test_a_figure_counts_generations_from_the_end(client, run, address):
    counted_back = client.get(f"/figure/{address.format(-2)}&run=small")
    numbered = client.get(f"/figure/{address.format(run.finished()[-2])}&run=small")
    assert counted_back.status_code == 200
    assert counted_back.json == numbered.json


def test_a_file_is_named_after_the_generation_only_if_it_uses_it(client, run):
    edges = client.post("/export/edges.csv?run=small&generation=-1")
    assert edges.headers["X-File-Name"] == f"small-edges-{run.finished()[-1]}.csv"
    fitness = client.post("/export/fitness.csv?run=small&generation=1")
    assert fitness.headers["X-File-Name"] == "small-fitness.csv"


def test_idle_rows_and_columns_are_named(client):
    query = "run=small&rows=1&columns=generation"
    formula = client.post(f"/export/program.tex?{query}")
    assert cautions_of(formula) == ["“rows”, “columns” have no effect on this file."]
    assert cautions_of(client.post(f"/export/summary.tex?{query}")) == []


def test_cautions_that_are_left_out_are_counted(client, monkeypatch):
    def export_with_cautions(*_arguments):
        for letter in "abcdefgh":
            caution(letter)
        return b""

    monkeypatch.setattr(downloads, "export", export_with_cautions)
    answer = client.post("/export/edges.csv?run=small")
    assert cautions_of(answer) == [*"abcdef", "There are 2 more warnings."]
