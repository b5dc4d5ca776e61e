"""The commands of docs/deploy.md, typed into a shell as they stand there."""

import re
import subprocess

from tests.support.processes import free_port
from tests.support.requirements import ROOT

PAGE = (ROOT / "docs" / "deploy.md").read_text().replace("\\\n", "")
# These need a registry, a card or a remote.
CANNOT_RUN = re.compile(r" build\b|--profile (gpu|grafana)|^git ")
PROJECT = "graphlabel-trial"


def blocks(heading):
    """The lines of each shell block under a heading."""
    section = re.search(rf"^#+ {heading}\n(.*?)(?=^#+ |\Z)", PAGE, re.M | re.S)[1]
    return [block.splitlines() for block in re.findall(r"```sh\n(.*?)```", section, re.S)]


class Shell:
    """A folder beside the checkout in which `docker` is our engine, and the API has a free port."""

    def __init__(self, engine, folder):
        self.folder, self.port = folder, free_port()
        self.environment = engine.environment | {
            "COMPOSE_FILE": str(ROOT / "docker-compose.yml"),
            "COMPOSE_PROJECT_NAME": PROJECT,
            "GRAPHLABEL_PORT": str(self.port),
        }

    def run(self, *lines):
        """Returns what the lines print. Of one that cannot run, Compose checks the form."""
        script = "\n".join(filter(None, map(_runnable, lines)))
        script = script.replace("127.0.0.1:8000", f"127.0.0.1:{self.port}")
        print(script, flush=True)
        return subprocess.check_output(
            ["bash", "-ec", script], cwd=self.folder, env=self.environment, text=True
        )


def _runnable(line):
    if not CANNOT_RUN.search(line):
        return line
    if line.startswith("docker compose"):
        return f"{line.partition('#')[0]} --help > /dev/null"
    return None
