"""From a spec to the method that it names."""

from graphlabel.core.data.task import Task
from graphlabel.core.methods import co_gcn, self_training
from graphlabel.core.methods.auto.method import label_automatically
from graphlabel.core.methods.context import Context
from graphlabel.core.methods.label_propagation import label_propagation
from graphlabel.core.methods.outcome import Outcome
from graphlabel.core.methods.tags.method import tag_automatically
from graphlabel.core.specs import methods as specs


def run_method(task: Task, spec: specs.Spec, context: Context) -> Outcome:
    match spec:
        case specs.Auto() if task.separator is not None:
            return tag_automatically(task, spec, context)
        case specs.Auto():
            return label_automatically(task, spec, context)
        case specs.Supervised():
            return self_training.supervised(task, spec, context)
        case specs.RankSelfTraining():
            return self_training.rank_self_training(task, spec, context)
        case specs.RankAggregation():
            return self_training.rank_aggregation(task, spec, context)
        case specs.CoGCN() | specs.GCNFusion() | specs.GCNCombined():
            return co_gcn.co_gcn(task, spec, context)
        case specs.LabelPropagation():
            return label_propagation(task, spec, context)
