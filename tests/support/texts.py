"""A few tickets, and datasets that hold them as a text column."""

from dataclasses import replace

from sklearn.feature_extraction.text import CountVectorizer

from graphlabel import core
from graphlabel.core.data.columns import TextColumn

TICKETS = {
    "billing": [
        "I was charged twice for my subscription this month",
        "Please refund the payment that I made on Monday",
        "The invoice shows a higher price than I agreed to",
        "Why is there an extra fee on my bill",
        "My credit card was debited without my consent",
        "I would like my money back for the last order",
    ],
    "login": [
        "I forgot my password and cannot sign in",
        "The site says that my account is locked",
        "The code for two-factor authentication never arrives",
        "My user name is not recognised when I log on",
        "How do I reset the passphrase for my profile",
        "I am thrown out as soon as I enter my credentials",
    ],
}
DESCRIPTIONS = {
    "billing": "charged a fee, refund or invoice",
    "login": "password or locked account",
}
TEXTS = [text for texts in TICKETS.values() for text in texts]
LABELS = [name if row < 2 else None for name, texts in TICKETS.items() for row in range(len(texts))]


def tickets_body(labeled=True):
    """The tickets as the HTTP API takes them."""
    rows = enumerate(zip(TEXTS, LABELS if labeled else [None] * len(TEXTS), strict=True))
    return {
        "nodes": [
            {"id": f"t{row}", "label": label, "attributes": {"ticket": text}}
            for row, (text, label) in rows
        ]
    }


def ticket_dataset():
    dataset = core.from_arrays(features=_word_counts(TEXTS), labels=LABELS)
    return _with_text(dataset, TEXTS)


def new_tickets(dataset, texts):
    return _with_text(core.new_nodes(dataset, features=_word_counts(texts)), texts)


def _word_counts(texts):
    return CountVectorizer().fit(TEXTS).transform(texts)


def _with_text(nodes, texts):
    ((name, view),) = nodes.views.items()
    words = {"ticket": range(view.values.shape[1])}
    view = replace(view, columns=(TextColumn("ticket", texts),), words=words)
    return replace(nodes, views={name: view})
