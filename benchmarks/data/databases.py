"""Generated databases. Each hides its label in another place, and has a table of pure noise."""

from dataclasses import replace

import numpy as np

from graphlabel.core.data.columns import CategoryColumn, NumberColumn, TextColumn
from graphlabel.core.data.dataset import Dataset, View
from graphlabel.core.data.labels import Labels
from graphlabel.core.data.new_nodes import NewNodes
from graphlabel.core.data.related import NO_ROW, Link, NewRelatedRows, RelatedTable, RelatedTables
from graphlabel.core.data.view_rows import rows_of


class Builder:
    """The target table is `node`."""

    def __init__(self, nodes, seed):
        self.nodes, self.random = nodes, np.random.default_rng(seed)
        self.tables, self.links = {}, []

    def table(self, name, rows, keys=None, **columns):
        """`keys` maps a column to its table and the rows that it names there."""
        typed = tuple(_typed(column, values) for column, values in columns.items())
        self.tables[name] = RelatedTable(rows, typed, [str(row) for row in range(rows)])
        for column, (target, named) in (keys or {}).items():
            self.link(name, column, target, named)

    def link(self, source, column, target, rows):
        self.links.append(Link(source, column, target, rows.astype(np.int32)))

    def owners(self, mean_counts):
        """For each row of a child table, its node."""
        return np.repeat(np.arange(self.nodes), self.random.poisson(mean_counts, self.nodes))

    def mostly_alike(self, classes, count, rows, share):
        """One of `rows` rows for each class given. Row r is of the class r % count."""
        any_row = self.random.integers(rows // count * count, size=len(classes))
        return np.where(
            self.random.random(len(classes)) < share, any_row // count * count + classes, any_row
        )

    def words(self, classes, count, length, share):
        drawn = self.mostly_alike(np.repeat(classes, length), count, 600, share)
        return [" ".join(f"w{word}" for word in row) for row in drawn.reshape(-1, length).tolist()]

    def finish(self, truth, own=None):
        """The dataset without labels, and each node's class."""
        random, visitors, pages = self.random, self.owners(2), max(2, self.nodes // 20)
        self.table("page", pages, size=random.normal(size=pages))
        self.table(
            "visit",
            len(visitors),
            {
                "node": ("node", visitors),
                "page": ("page", random.integers(pages, size=len(visitors))),
            },
            seconds=random.exponential(size=len(visitors)),
            browser=random.integers(5, size=len(visitors)),
        )
        dataset = Dataset(
            [str(node) for node in range(self.nodes)],
            {} if own is None else {"node": View(own.astype(np.float32))},
            {},
            Labels.from_names([None] * self.nodes),
            related=RelatedTables("node", self.tables, tuple(self.links)),
        )
        return dataset, np.array([f"c{each}" for each in truth.astype(int)])


def _typed(name, values):
    if isinstance(values, list):
        return TextColumn(name, values)
    if values.dtype.kind == "f":
        return NumberColumn(name, "number", values)
    categories = tuple(f"{name} {code}" for code in range(values.max(initial=0) + 1))
    return CategoryColumn(name, categories, values.astype(np.int32))


def children(nodes, seed=0):
    """Customers: one class orders more often, and another pays more for the lines of its orders."""
    build = Builder(nodes, seed)
    random, truth = build.random, build.random.integers(3, size=nodes)
    buyers = build.owners(np.where(truth == 1, 8, 3))
    orders = np.repeat(np.arange(len(buyers)), 2)
    prices = random.lognormal(1.0 * (truth[buyers[orders]] == 2))
    build.table("order", len(buyers), {"node": ("node", buyers)}, day=random.random(len(buyers)))
    build.table("line", len(orders), {"order": ("order", orders)}, price=prices)
    return build.finish(truth, random.normal(size=(nodes, 3)))


def parents(nodes, seed=0):
    """Loans: the class follows a number of the account, and a category of its district."""
    build = Builder(nodes, seed)
    random, accounts, districts = build.random, nodes // 2, max(4, nodes // 10)
    account, district = (
        random.integers(accounts, size=nodes),
        random.integers(districts, size=accounts),
    )
    balance, region = random.normal(size=accounts), random.integers(4, size=districts)
    risk = (
        balance[account] + 1.5 * (region[district[account]] == 0) + 0.4 * random.normal(size=nodes)
    )
    build.table("district", districts, region=region, people=random.lognormal(size=districts))
    build.table(
        "account",
        accounts,
        {"district": ("district", district)},
        balance=balance,
        age=random.random(accounts),
    )
    build.link("node", "account", "account", account)
    return build.finish(risk > 0.4, random.normal(size=(nodes, 3)))


def shared_rows(nodes, seed=0):
    """Films with no columns: actors and directors keep to a genre, and all have one studio."""
    build = Builder(nodes, seed)
    truth = build.random.integers(4, size=nodes)
    films, actors, directors = build.owners(4), nodes // 4, nodes // 8
    build.table("actor", actors)
    build.table("director", directors)
    build.table("studio", 1)
    cast = build.mostly_alike(truth[films], 4, actors, 0.7)
    build.table("role", len(films), {"node": ("node", films), "actor": ("actor", cast)})
    build.link("node", "director", "director", build.mostly_alike(truth, 4, directors, 0.7))
    build.link("node", "studio", "studio", np.zeros(nodes))
    return build.finish(truth)


def texts(nodes, seed=0):
    """Products: the words of their reviews tell the class."""
    build = Builder(nodes, seed)
    truth = build.random.integers(5, size=nodes)
    products = build.owners(4)
    body = build.words(truth[products], 5, 10, 0.3)
    build.table("review", len(products), {"node": ("node", products)}, body=body)
    return build.finish(truth)


def citations(nodes, seed=0):
    """Papers that cite papers of their own class, and whose own columns say a little."""
    build = Builder(nodes, seed)
    truth = np.arange(nodes) % 4
    citing = build.owners(3)
    cited = build.mostly_alike(truth[citing], 4, nodes, 0.7)
    build.table("cites", len(citing), {"citing": ("node", citing), "cited": ("node", cited)})
    return build.finish(truth, np.eye(4)[truth] + build.random.normal(size=(nodes, 4)))


def own_columns(nodes, seed=0):
    """Only the target's own columns say anything, so the other tables can only do harm."""
    build = Builder(nodes, seed)
    truth = build.random.integers(3, size=nodes)
    return build.finish(truth, 2 * np.eye(6)[truth] + build.random.normal(size=(nodes, 6)))


DATABASES = {
    make.__name__: make for make in (children, parents, shared_rows, texts, citations, own_columns)
}


def hold_out(dataset, held):
    """The dataset without some nodes and the rows that depend on them, and those as new rows."""
    related = dataset.related
    is_new = {name: np.zeros(table.rows, bool) for name, table in related.tables.items()}
    is_new[related.target] = np.isin(np.arange(dataset.nodes), held)
    for _ in related.links:
        for link in related.links:
            if link.source != related.target:
                is_new[link.source] |= (link.rows != NO_ROW) & is_new[link.target][link.rows]
    # Each row's position once the old rows come first. The last entry is where NO_ROW points.
    places = {
        name: np.r_[np.argsort(np.argsort(new, kind="stable")), NO_ROW].astype(np.int32)
        for name, new in is_new.items()
    }
    old_links, new_links, adopted = [], {}, {}
    for link in related.links:
        rows, new = places[link.target][link.rows], is_new[link.source]
        is_early = rows[~new] >= np.count_nonzero(~is_new[link.target])
        old_links.append(replace(link, rows=np.where(is_early, NO_ROW, rows[~new])))
        new_links[link.name] = rows[new]
        adopted[link.name] = np.flatnonzero(is_early), rows[~new][is_early]

    def part(new):
        rows = {name: np.flatnonzero(each == new) for name, each in is_new.items()}
        nodes = rows[related.target]
        views = {name: rows_of(view, nodes) for name, view in dataset.views.items()}
        tables = {name: _rows_of(table, rows[name]) for name, table in related.tables.items()}
        return [dataset.node_ids[node] for node in nodes], views, tables

    (old_ids, old_views, old_tables), (new_ids, new_views, new_tables) = part(False), part(True)
    smaller = RelatedTables(related.target, old_tables, tuple(old_links))
    names = np.array(dataset.labels.names(), object)[~is_new[related.target]].tolist()
    labels = Labels.from_names(names, separator=dataset.labels.separator)
    return (
        Dataset(old_ids, old_views, {}, labels, related=smaller),
        NewNodes(new_ids, new_views, {}, related=NewRelatedRows(new_tables, new_links, adopted)),
    )


def _rows_of(table, rows):
    ids = [table.ids[row] for row in rows] if len(table.ids) else ()
    columns = tuple(column.take(rows) for column in table.columns)
    return replace(table, rows=len(rows), columns=columns, ids=ids)
