"""Projects: one labelling task over months, at one address."""

from fastapi import APIRouter

from graphlabel.api.routes.projects import answers, catalog, labels, nodes, queue, rounds, similar

router = APIRouter()
for topic in (catalog, labels, answers, nodes, queue, rounds, similar):
    router.include_router(topic.router)
