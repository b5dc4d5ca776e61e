"""Writes this folder's CSV files: made-up support tickets, put together from the phrases below."""

import csv
import random
from pathlib import Path

# For each team: what a ticket is about, and what is wrong with it.
TOPICS = {
    "billing": (
        "my invoice|the refund|my card payment|the monthly charge|our receipt|the annual fee",
        "has the wrong amount|was billed twice|is missing the tax|is in the wrong currency|"
        "ignores my discount",
    ),
    "login": (
        "my password|the reset link|the security code|single sign-on|my username|the passkey",
        "is rejected as invalid|has locked me out|expires before I can use it|"
        "does not let me log in|is not recognised",
    ),
    "shipping": (
        "my parcel|the delivery|the package|the courier's box|our pallet|the shipment",
        "never arrived|went to another address|is stuck at customs|came dented and wet|"
        "was left in the street",
    ),
    "app": (
        "the dashboard|the export button|the search page|the calendar|the mobile editor|the menu",
        "crashes on opening|freezes when I scroll|shows a blank screen|loads very slowly|"
        "throws an exception",
    ),
}
OPENINGS = ("", "", "Hello, ", "Hi there, ", "Urgent: ", "Since yesterday ", "Once again ")
CLOSINGS = ("", "", " Please help.", " Thanks.", " Can you look into it?", " Any news?")
# These say nothing of the team, so that some tickets are hard and a few cannot be told at all.
VAGUE_SUBJECTS = ("my order", "my account", "the thing I wrote about")
VAGUE_FAULTS = ("is not right", "has a problem", "still needs fixing")
FIRST_BATCH, SECOND_BATCH, LABELS_PER_TEAM = 400, 100, 4


def ticket(team, draw):
    subjects, faults = (phrases.split("|") for phrases in TOPICS[team])
    subject = draw.choice(VAGUE_SUBJECTS if draw.random() < 0.15 else subjects)
    fault = draw.choice(VAGUE_FAULTS if draw.random() < 0.15 else faults)
    text = f"{draw.choice(OPENINGS)}{subject} {fault}.{draw.choice(CLOSINGS)}"
    return text[0].upper() + text[1:]


def write(path, header, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows([header, *rows])


def main(folder):
    draw = random.Random(0)
    labeled = LABELS_PER_TEAM * len(TOPICS)
    teams = [*TOPICS] * LABELS_PER_TEAM
    teams += draw.choices([*TOPICS], k=FIRST_BATCH + SECOND_BATCH - labeled)
    ids = [f"T{number:03}" for number in range(1, len(teams) + 1)]
    rows = [(name, ticket(team, draw)) for name, team in zip(ids, teams, strict=True)]
    given = teams[:labeled] + [""] * (FIRST_BATCH - labeled)
    given[12] = "shipping"  # A slip, for the tutorial to find.
    first = [(*row, team) for row, team in zip(rows[:FIRST_BATCH], given, strict=True)]
    write(folder / "tickets.csv", ("id", "text", "team"), first)
    write(folder / "new_tickets.csv", ("id", "text"), rows[FIRST_BATCH:])
    write(folder / "answers.csv", ("id", "team"), zip(ids, teams, strict=True))


if __name__ == "__main__":
    main(Path(__file__).parent)
