"""The Dockerfile, read by Docker's own parser. `python -m tests.image` builds it."""

import re
import subprocess

import pytest

from tests.support.requirements import ROOT, missing

TEXT = (ROOT / "Dockerfile").read_text()
NAME = r"[A-Za-z_]\w*"
# The instructions that we use, and the form of their arguments. Add to it before using another.
FORMS = {
    "ARG": rf"{NAME}(=\S*)?",
    "CMD": r"\[.+\]",
    "COPY": r"(--from=\S+ )?[^-\s]\S* \S+",
    "ENTRYPOINT": r"\[.+\]",
    "ENV": rf"{NAME}=\S+( {NAME}=\S+)*",
    "EXPOSE": r"\d{1,5}",
    "FROM": r"[a-z$][\w./${}-]*(:\w[\w.-]*)?( AS [a-z][a-z0-9-]*)?",
    "RUN": r"[^-\s].*",
    "USER": r"[1-9]\d*",
    "VOLUME": r"/\S+",
    "WORKDIR": r"/\S+",
}


def parse(text):
    try:
        import dockerfile
    except ImportError:
        missing("The Dockerfile's parser has no wheel here. With Go: pip install dockerfile")
    try:
        return dockerfile.parse_string(text)
    except dockerfile.GoParseError as error:
        raise AssertionError(error) from None


def check(text):
    assert not re.match(r"#\s*\w+\s*=", text), "A parser directive changes how the rest is read."
    stages, seen_in_stage = [], set()
    for line in parse(text):
        instruction, _, arguments = " ".join(line.original.split()).partition(" ")
        assert instruction in FORMS, line
        assert re.fullmatch(FORMS[instruction], arguments), line
        assert stages or instruction in ("ARG", "FROM"), line
        if instruction == "FROM":
            stages.append(checked_stage(line, stages, text))
            seen_in_stage.clear()
        elif instruction in ("CMD", "ENTRYPOINT"):
            assert line.json, line
            assert instruction not in seen_in_stage, line
        elif instruction == "COPY" and line.flags:
            assert line.flags[0].removeprefix("--from=") in stages[:-1], line
        elif instruction == "COPY":
            assert (ROOT / line.value[0]).exists(), line
        elif instruction == "RUN":
            assert subprocess.run(["sh", "-n", "-c", arguments]).returncode == 0, line
        seen_in_stage.add(instruction)
    assert "USER" in seen_in_stage, "The image would run as root."


def checked_stage(line, earlier_stages, text):
    """The stage's name, if it has one. It must build on a tagged image or an earlier stage."""
    base, name = line.value[0], line.value[2] if len(line.value) > 1 else None
    base = base.replace("${BASE}", re.search(r"^ARG BASE=(.*)", text, re.M)[1])
    assert ":" in base or base in earlier_stages, line
    assert name is None or name not in earlier_stages, line
    return name


def test_the_dockerfile_is_sound():
    check(TEXT)


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("# docker build", "# escape=x\n#"),
        ("# Any Debian", "WORKDIR /early\n#"),
        ("WORKDIR /source", "WORKDIRS /source"),
        ("WORKDIR /source", "workdir /source"),
        ("WORKDIR /source", "WORKDIR source"),
        ("AS base", "AS basis"),
        ("AS build", "AS base"),
        ("python:3.11-slim-bookworm", "python"),
        ("--from=build", "--from=built"),
        ("--from=build", "--form=build"),
        ("COPY constraints.txt .", "COPY constraints.txt"),
        ("COPY constraints.txt .", "COPY absent.txt ."),
        ("PYTHONUNBUFFERED=1", "PYTHONUNBUFFERED"),
        ('".[s3]"', '".[s3]'),
        ("EXPOSE 8000", "EXPOSE http"),
        ("USER 10001", ""),
        ('["graphlabel"]', "['graphlabel']"),
        ("EXPOSE 8000", 'CMD ["worker"]'),
    ],
)
def test_a_slip_in_the_dockerfile_is_found(right, wrong):
    assert right in TEXT
    with pytest.raises(AssertionError):
        check(TEXT.replace(right, wrong, 1))
