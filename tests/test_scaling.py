"""Work grows no faster than the job. These tests count work, and benchmarks/scaling.py times it."""

import shutil

from gpgm_core.jobs.queue import Queue
from gpgm_core.workspace import run as run_module
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.sweeps import sweep_cache
from tests.support import finished_run, new_run


def calls_of(monkeypatch, owner, name):
    """Return a list that gets the arguments of each call of a function."""
    calls = []
    original = getattr(owner, name)

    def counted(*arguments):
        calls.append(arguments)
        return original(*arguments)

    monkeypatch.setattr(owner, name, counted)
    return calls


def copy_as(run, name, folder_name):
    """Add a run as another process would."""
    folder = shutil.copytree(run.folder, run.folder.with_name(folder_name))
    run.manifest.model_copy(update={"name": name}).write(folder / "run.json")
    return Run(folder)


def test_finding_and_creating_open_no_other_run(workspace, monkeypatch):
    first = new_run(workspace, "first")
    others = [copy_as(first, f"other {number}", f"other-{number}") for number in range(20)]
    assert workspace.run("other 7") == others[7]

    opened = calls_of(monkeypatch, Run, "__post_init__")
    assert workspace.run("first") == first
    new_run(workspace, None)
    assert not {run.id for (run,) in opened} & {run.id for run in others}

    listings = calls_of(monkeypatch, run_module.os, "listdir")
    for _ in range(10):
        workspace.run("other 7")
    assert len(listings) <= 1


def test_finding_follows_what_others_do_to_the_files(workspace):
    first = new_run(workspace, "first")
    assert workspace.find("second") is None
    second = copy_as(first, "second", "any-folder")
    assert workspace.find("second") == second

    second.manifest.model_copy(update={"name": "renamed"}).write(second.manifest_path)
    assert workspace.free_name("renamed") == "renamed-2"
    assert workspace.find("second") is None

    for path in (second.manifest_path, second.outline_path):
        whole = path.read_bytes()
        path.write_bytes(whole[:20])
        assert workspace.find("renamed") is None
        path.write_bytes(whole)
        assert workspace.find("renamed") == second

    shutil.rmtree(second.folder)
    assert workspace.find("renamed") is None


def test_a_sweep_longer_than_the_cache_is_kept_until_others_push_it_out():
    computed = []

    @sweep_cache(entries=10, sweeps=2)
    def value(run, generation):
        computed.append((run, generation))
        return run, generation

    for run in "ababcba":
        expected = [(run, generation) for generation in range(30)]
        assert [value(run, generation) for generation in range(30)] == expected
    assert computed == [(run, generation) for run in "abca" for generation in range(30)]


def test_a_long_run_reads_each_result_once_and_lists_none_to_find_one(workspace, monkeypatch):
    run = finished_run(workspace)
    result = run.result(0)
    generations = tuple(range(2100))
    run.save_outline(run.outline.model_copy(update={"generations": generations}))
    run = run.now()
    for generation in generations:
        run.network_path(generation).touch()
    monkeypatch.setattr(run_module, "_read_result", lambda _: result)
    assert len(run.results()) == len(generations)

    reads = calls_of(monkeypatch, run_module, "_read_result")
    run.results()
    listings = calls_of(monkeypatch, run_module.os, "listdir")
    run.result(2000)
    run.network_path(2099).unlink()
    assert not run.is_finished()
    assert not reads
    assert not listings


def test_a_deep_run_reports_its_breeding_across_a_stop(workspace):
    run = new_run(workspace, "deep", population=20, max_depth=8, positions=7)
    queue = Queue(workspace)
    seen = []

    def note(bred):
        seen.append((bred, queue.status(run).bred))

    def stop_at_three(bred):
        if bred == 3:
            queue.cancel(run)

    queue.execute(run, 1, lambda _: None, report_bred=stop_at_three)
    queue.execute(run, 1, lambda _: None, report_bred=note)
    assert seen == [(3, 3), (4, 4), (5, 5), (6, 6)]
    assert queue.status(run).finished
    assert queue.status(run).bred is None
