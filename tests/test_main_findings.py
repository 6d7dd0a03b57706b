"""The sentences on the explorer's first screen claim what the run shows, and no more."""

import pytest

from gpgm_core import open_run
from gpgm_core.creating.runs import create_imported
from gpgm_core.viewing import blocks
from gpgm_core.viewing.findings import main_findings
from gpgm_core.viewing.sentences import percent
from gpgm_core.viewing.view import View

from .support import finished
from .test_findings import paired_run

BLOCK = "mul(a, b)"


def imported(workspace, generations, step=1, **settings):
    """Import a run, given for each generation its individuals as (program, fitness)."""
    lines = ["generation\tprogram\tfitness"]
    for index, individuals in enumerate(generations):
        lines += [f"{step * index}\t{program}\t{fitness}" for program, fitness in individuals]
    path = workspace.root.parent / "run.tsv"
    path.write_text("\n".join(lines))
    return finished(workspace, create_imported, "run", [path], {"max_parents": 1, **settings})


def spreading_run(workspace):
    """A block is held by 0, 2, 12, 16 and then 4 of 20 programs."""
    generations = []
    for holders in (0, 2, 12, 16, 4):
        with_block = [(f"add({BLOCK}, x{index})", index + 2.5) for index in range(holders)]
        without = [(f"add(c, x{index})", index + 50.5) for index in range(holders, 20)]
        generations.append(with_block + without)
    return imported(workspace, generations)


def findings_at(run, generation=None):
    return main_findings(run, View(generation=generation))


def test_a_block_is_followed_only_as_far_as_the_generation_on_show(workspace):
    run = spreading_run(workspace)
    spread = [findings_at(run, generation)[0] for generation in range(5)]
    assert spread[0].headline == "No block is common"
    assert spread[3].text == (
        "a * b has spread: first seen in generation 1, it rose to 80% of programs, "
        "reaching half in generation 2. Drift alone can do that."
    )
    assert "rose to 10% of programs. Drift" in spread[1].text
    assert spread[4].headline == "a * b spread and fell back"
    assert "80% of programs in generation 3, and 20% now" in spread[4].text
    evidence = spread[3].evidence
    assert open_run("run").table(evidence.figure, **evidence.options)["share"][3] == 0.8
    assert not blocks.count_for_leader(run, View(), seconds=-1)
    assert blocks.count_for_leader(run, View(), seconds=60)

    open_run("run").analyse("bands", bands=2)
    in_bands = " ".join(finding.text for finding in findings_at(workspace.run("bands")))
    assert "a * b is commoner in a fitter band" in in_bands
    assert "bands are cut by fitness" in in_bands
    assert "they cannot show a stall" in in_bands
    open_run("run").analyse("worst", worst=0.5)
    assert "only the least fit are analysed" in findings_at(workspace.run("worst"))[2].text


@pytest.mark.parametrize(
    ("errors", "step", "expected"),
    [
        ([9], 1, "This is the start"),
        ([9, 9], 1, "No gain in fitness yet"),
        ([9, 5, 3], 1, "Still improving: the best fitness so far has gone from 9 to 3 since"),
        ([9, 3, 2.9999], 10, "Barely improving: the best fitness so far has gone from 3 to 2.9999"),
        ([9, 3, 3], 6, "No gain for 6 generations"),
        ([9, 3, 3], 10, "Stalled: the best fitness is no better than in generation 10"),
        ([9, 3, 2, 3], 5, "Generation 10 had a fitter one, which was lost."),
        ([9, 3, 3, 3, 3, 3, 2, 3], 2, "Still improving"),
        ([9, 0, 0], 10, "Perhaps solved: the best fitness reached 0 in generation 10"),
    ],
)
def test_progress_is_named(workspace, errors, step, expected):
    run = imported(workspace, [[(f"add(x, {error})", error)] for error in errors], step)
    assert expected in findings_at(run)[2].text


def test_convergence_is_of_whole_populations(workspace):
    varied = [(f"neg(x{index})", index + 2.5) for index in range(20)]
    run = imported(workspace, [varied, varied[:1] * 19 + varied[1:2], varied[:1] * 20])
    assert findings_at(run, 1)[2].text == "Converged: 95% of the individuals are one program."
    assert findings_at(run, 2)[2].text == "Converged: all 20 individuals are one program."
    open_run("run").analyse("best", best=0.5)
    assert findings_at(workspace.run("best"))[2].headline == "No gain in fitness yet"


def test_favoured_edges_lead_to_their_network_and_need_fitness(workspace):
    favoured = findings_at(paired_run(workspace))[1]
    assert favoured.text.startswith("1 edge is favoured, of 2 beyond shape")
    shown = open_run("paired").table(favoured.evidence.figure, **favoured.evidence.options)
    assert len(shown["source"]) == 1
    _, favoured, progress = findings_at(paired_run(workspace, "blind", with_fitness=False))
    assert favoured.text == "Favoured edges cannot be found, as there is no fitness."
    assert progress.text.startswith("Progress cannot be judged, as there is no fitness.")


def test_a_share_is_never_rounded_to_none_or_all():
    shares = (0, 0.004, 0.5, 0.998, 1)
    assert [percent(share) for share in shares] == ["0%", "under 1%", "50%", "over 99%", "100%"]
