import shutil

import pytest

from hybridcoref.core.files import RESOURCES
from hybridcoref.transfer.experiment import read_experiment
from hybridcoref.transfer.plan import Plan
from hybridcoref.transfer.runs import Workspace
from tests.helpers import SAMPLE_LABELS

_SOURCE = (
    "name: novels, test: novels/im-kontor.conllu, "
    "train: [novels/der-brief.conllu, novels/die-abreise.conllu, novels/das-testament.conllu]"
)
_TARGET = (
    "name: tales, rules: mine.yaml, test: tales/die-katze-des-glockengiessers.conllu, train: "
    "[tales/der-faehrmann-und-die-nixe.conllu, tales/die-zwei-brueder-und-der-winter.conllu]"
)


@pytest.fixture
def experiment(tmp_path, write):
    """Writes an experiment file beside copies of the sample corpora and a rule file."""
    shutil.copytree(RESOURCES / "experiments/sample-novels", tmp_path / "novels")
    shutil.copytree(SAMPLE_LABELS, tmp_path / "tales")
    write("mine.yaml", "extends: fairy-tale\n")

    def experiment(more="", source=_SOURCE, target=_TARGET):
        return write("lab.yaml", f"source: {{{source}}}\ntarget: {{{target}}}\n{more}\n")

    return experiment


@pytest.fixture
def plan(experiment, tmp_path):
    def plan(more="", folds=None, encoder=None, **corpora):
        workspace = Workspace(tmp_path / "out", tmp_path / "cache", encoder)
        return Plan(read_experiment(str(experiment(more, **corpora)), folds=folds), workspace)

    return plan
