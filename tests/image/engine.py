"""A podman of our own, which answers on a socket as Docker's engine does."""

import contextlib
import os
import subprocess
import threading

from tests.support.processes import Process, find_program, wait_until

CONTAINERS_CONF = """
[containers]
# podman's defaults are above the hard limits of many machines.
default_ulimits = ["nofile=4096:4096", "nproc=4096:4096"]
[engine]
# crun refuses a host that has both versions of cgroups.
runtime = "runc"
[network]
network_backend = "netavark"
network_config_dir = "{folder}/networks"
"""
STORAGE_CONF = """
[storage]
driver = "overlay"
graphroot = "{folder}/storage"
runroot = "{folder}/run"
"""
DOCKER_COMMAND = """#!/bin/sh
if [ "$1" = compose ]; then shift; exec "{compose}" "$@"; fi
exec podman "$@"
"""


class Engine(contextlib.ExitStack):
    """Its images, containers and volumes live in `folder`, apart from any others."""

    def __init__(self, folder, compose):
        super().__init__()
        self.folder, self.socket = folder, folder / "podman.sock"
        self.program = find_program("podman", "podman")
        (folder / "containers.conf").write_text(CONTAINERS_CONF.format(folder=folder))
        (folder / "storage.conf").write_text(STORAGE_CONF.format(folder=folder))
        (folder / "bin").mkdir(exist_ok=True)
        (folder / "bin" / "docker").write_text(DOCKER_COMMAND.format(compose=compose))
        (folder / "bin" / "docker").chmod(0o755)
        self.environment = os.environ | {
            "CONTAINERS_CONF": str(folder / "containers.conf"),
            "CONTAINERS_STORAGE_CONF": str(folder / "storage.conf"),
            "DOCKER_HOST": f"unix://{self.socket}",
            "PATH": f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}",
        }

    def __enter__(self):
        self.socket.unlink(missing_ok=True)
        command = [self.program, "system", "service", "--time=0", f"unix://{self.socket}"]
        self.enter_context(Process(command, self.folder / "podman.log", env=self.environment))
        wait_until(self.socket.exists, "podman's socket")
        self.callback(self.podman, "network", "prune", "--force")
        self.callback(self.podman, "volume", "prune", "--force")
        self.callback(self.podman, "rm", "--all", "--force", "--time=1")
        self.push(self._show_logs_after_failure)
        closing = threading.Event()
        checking = threading.Thread(target=self._check_health_until, args=[closing])
        checking.start()
        self.callback(checking.join)
        self.callback(closing.set)
        return self

    def podman(self, *arguments, **options):
        command = [self.program, *map(str, arguments)]
        return subprocess.check_output(command, env=self.environment, text=True, **options)

    def has_image(self, name):
        return bool(self.podman("images", "--quiet", name))

    def _show_logs_after_failure(self, kind, error, traceback):
        for name in self.podman("ps", "--all", "--format={{.Names}}").split() if error else ():
            health = self.podman("inspect", "--format={{json .State.Health}}", name)
            print(name, health, self.podman("logs", "--tail=20", name), flush=True)

    def _check_health_until(self, closing):
        """podman leaves the timing of health checks to systemd, which need not be running."""
        while not closing.wait(10):
            for container in self.podman("ps", "--quiet", "--filter=health=starting").split():
                command = [self.program, "healthcheck", "run", container]
                subprocess.run(command, env=self.environment, capture_output=True)
