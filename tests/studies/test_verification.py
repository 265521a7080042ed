from dataclasses import replace

import pytest

import studies
from studies.verification import experiments as known
from studies.verification.study import run_experiments


def altered(experiment, block, **fields):
    blocks = [each | fields if each["name"] == block else each for each in experiment.blocks]
    return replace(experiment, blocks=blocks)


@pytest.mark.parametrize(
    ("experiment", "block", "fields"),
    [
        (known.single_server(0.5), "s1", {"duration": "EXPO(1.03)"}),
        (known.loss(0.9, room=5), "b1", {"capacity": 5}),
        (known.erlang_service(0.8, phases=4), "s1", {"duration": "ERLANG(1, 3)"}),
        (known.blocking_line("line", [1, 1, 1], [0, 0]), "s3", {"duration": "EXPO(1.02)"}),
    ],
)
def test_a_slightly_wrong_model_fails(experiment, block, fields):
    result = run_experiments([altered(experiment, block, **fields)], {"workers": 1})
    assert result.exit_status == 1
    assert "disagrees" in result.answer
    assert not result.summary.Passed.all()


def test_the_experiments_cannot_be_shortened():
    with pytest.raises(studies.InputError, match="--replications"):
        studies.verify(replications=2)
