"""Two chains whose ids and labels a careless reader would change, for the client and commands."""

IDS = ["007", "7", "NA", "=1+1", "null", "é 1"]
EDGES = [("007", "7"), ("7", "NA"), ("=1+1", "null"), ("null", "é 1")]
GIVEN = {"007": "NA", "=1+1": "01"}
TRUTH = dict(zip(IDS, ["NA"] * 3 + ["01"] * 3, strict=True))
FEATURES = [[1, 0], [0.9, 0.1], [0.8, 0], [0, 1], [0.1, 0.9], [0, 0.8]]


def labels_of(rows):
    return {row.node_id: row.label for row in rows}


def write_csv(path, header, rows):
    lines = [header, *(",".join(map(str, row)) for row in rows)]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


def write_chains(folder, given=GIVEN):
    return {
        "edges": write_csv(folder / "edges.csv", "source,target", EDGES),
        "labels": write_csv(folder / "labels.csv", "id,label", given.items()),
    }
