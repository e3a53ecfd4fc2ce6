import pytest

import resources
import solver

SMALL = {"method": "paper", "paper": {"layers": 2, "width": 8, "max_steps": 3}}


@pytest.fixture(scope="module")
def trained():
    return solver.solve(solver.load(resources.example("paper-1a")), **SMALL)


def test_each_round_keeps_the_history_up_to_itself():
    model = solver.load(resources.example("basin"))
    solutions = list(solver.rounds(model, method="fem"))
    assert [len(each.history) for each in solutions] == list(range(1, len(solutions) + 1))
    assert len(solutions) > 1
    for each in solutions:
        state = each.progress
        assert each.history[-1] == (state.step, each.seconds, state.losses, state.error_estimate)


def test_the_history_goes_on_only_with_the_same_training(trained):
    before = list(trained.history)
    more = solver.solve(trained.model, previous=trained)
    assert list(more.history)[: len(before)] == before == list(trained.history)
    columns = more.history.columns()
    assert (columns["step"][0], columns["step"][-1]) == (1, 6)
    assert columns["seconds"] == sorted(columns["seconds"])
    assert columns["seconds"][-1] == pytest.approx(trained.seconds + more.seconds)

    other = solver.solve(solver.load(resources.example("paper-1c")), previous=more, **SMALL)
    assert (other.history[0].step, other.history[-1].step) == (1, 3)
