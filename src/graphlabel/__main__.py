"""`python -m graphlabel`."""

if __name__ == "__main__":
    from graphlabel.cli import app

    app(prog_name="graphlabel")
