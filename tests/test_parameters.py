from app import create_app
from gpgm_core.jobs.queue import Queue

from .support import finished_run


def test_an_unknown_parameter_is_refused_by_name_but_a_pages_query_is_not(workspace):
    run = finished_run(workspace)
    client = create_app(Queue(workspace)).server.test_client()
    page_query = f"run={run.name}&compare=true&loop=true&sort=size&page=2&tab=checks"
    for send, path in ((client.get, "/figure/network"), (client.post, "/export/summary.csv")):
        refused = send(f"{path}?run={run.name}&generaton=2")
        assert refused.status_code == 400
        assert refused.json == {"error": "There is no parameter called 'generaton'."}
        assert send(f"{path}?{page_query}").status_code == 200
    assert client.get(f"/?run={run.name}&generaton=2").status_code == 200
