"""Recipes on the planted graph, for tests below the level of methods."""

from graphlabel.core.data.task import Task
from graphlabel.core.engine.graph import Graph
from graphlabel.core.engine.networks import build_network
from graphlabel.core.engine.training.objectives import CrossEntropy
from graphlabel.core.engine.training.recipe import Recipe, Validation
from graphlabel.core.engine.training.stopping import above_recent_mean
from tests.support.graphs import CLASSES, planted_dataset


def planted_recipe(model, ops, runs=3, targets=None, **options):
    task = Task.of(planted_dataset(**options))
    graph = Graph(task.views["features"].values, task.relations["edges"], ops)
    rule = above_recent_mean(model.window, model.epochs)
    return Recipe(
        build_network(model, graph, CLASSES),
        CrossEntropy(task.train if targets is None else targets, ops),
        Validation(CrossEntropy(task.val, ops), rule) if task.has_val else None,
        runs,
        seed=(0,),
    )
