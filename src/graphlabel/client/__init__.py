"""A typed, synchronous client of the service. See docs/interfaces/client.md."""

from graphlabel.client.answers.records import Dataset, Job
from graphlabel.client.answers.rows import Rows
from graphlabel.client.client import Client
from graphlabel.client.databases.database import Database
from graphlabel.client.errors import ApiError, JobFailedError, UnreachableError
from graphlabel.client.projects.handle import Project
from graphlabel.client.results.handle import Result
from graphlabel.core.errors import GraphLabelError, InvalidInputError

__all__ = [
    "ApiError",
    "Client",
    "Database",
    "Dataset",
    "GraphLabelError",
    "InvalidInputError",
    "Job",
    "JobFailedError",
    "Project",
    "Result",
    "Rows",
    "UnreachableError",
]
