"""Start the embedded service, have it label Zachary's karate club from two labels, and stop it."""

import contextlib
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx

KARATE = Path(__file__).with_name("karate")


def label_karate_club(client):
    files = {part: KARATE / f"{part}.csv" for part in ("edges", "labels")}
    parts = {part: (path.name, path.read_bytes()) for part, path in files.items()}
    wait = {"Prefer": "wait=60"}
    job = client.post("/v1/label", files=parts, headers=wait).raise_for_status().json()
    job_url = f"/v1/jobs/{job['id']}"
    while job["status"] in ("queued", "running"):
        job = client.get(job_url, headers=wait).json()
    if job["status"] != "succeeded":
        sys.exit(f"The job ended as {job['status']}: {job['error']}")

    print(f"{'member':>6}  {'label':8} {'confidence':>10}  source")
    for row in client.get(f"{job_url}/labels").json()["items"]:
        print("{node_id:>6}  {label:8} {confidence:10.2f}  {source}".format(**row))
    for row in client.get(f"{job_url}/metrics").json()["stages"]:
        if (row["stage"], row["split"]) == ("final", "test"):
            print("\nAccuracy on the {support} held-out members: {accuracy:.1%}".format(**row))


@contextlib.contextmanager
def embedded_service():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    graphlabel = Path(sys.executable).with_name("graphlabel")
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as log:
        command = [graphlabel, "serve", "--port", str(port), "--data-dir", folder]
        server = subprocess.Popen(command, stdout=log, stderr=log)
        try:
            with httpx.Client(
                base_url=f"http://127.0.0.1:{port}", timeout=90, trust_env=False
            ) as client:
                while not answers(client):
                    if server.poll() is not None:
                        log.seek(0)
                        sys.exit(f"The service did not start:\n{log.read()}")
                    time.sleep(0.1)
                yield client
        finally:
            server.terminate()
            server.wait()


def answers(client):
    with contextlib.suppress(httpx.TransportError):
        return client.get("/healthz").is_success
    return False


if __name__ == "__main__":
    print("Starting the service. The first run also compiles its CPU kernels.\n", flush=True)
    with embedded_service() as client:
        label_karate_club(client)
