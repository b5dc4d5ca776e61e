"""The `report_*` views and their columns."""

import sqlalchemy


def view_names(deployment):
    return list(describe_views(deployment))


def describe_views(deployment):
    embedded = f"sqlite:///{deployment.data_dir}/graphlabel.db"
    url = deployment.settings.get("database_url", embedded)
    inspector = sqlalchemy.inspect(sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool))
    return {
        view: {column["name"]: {} for column in inspector.get_columns(view)}
        for view in sorted(inspector.get_view_names())
        if view.startswith("report_")
    }
