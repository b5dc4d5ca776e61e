"""The HTTP service. `graphlabel.api.app.create_app` builds it."""
