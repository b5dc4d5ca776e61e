"""A tiny database, in which only a track's album and playlist tell its genre."""

import csv
import io
import json

from graphlabel import ingest
from tests.support.ingesting import upload

OPTIONS = {
    "label_column": "genre",
    "links": [
        {"from": "track.album_id", "to": "album.id"},
        {"from": "track.studio_id", "to": None},
        {"from": "entry.playlist_code", "to": "playlist.code"},
        {"from": "entry.track_id", "to": "track.id"},
        {"from": "play.track_id", "to": "track.id"},
    ],
}
ALBUMS, TRACKS = 8, 48


def genre_of(number):
    """Of the track or the album with this number."""
    return "rock" if number % 2 else "jazz"


def track(number, album, **more):
    return {"id": number, "album_id": album, "studio_id": "s0", "seconds": 200, **more}


def shop():
    """The first half of the tracks is labelled. Some keys name rows that are still to come."""
    numbers = range(1, TRACKS + 1)
    tracks = [
        track(n, (n - 1) % ALBUMS + 1, studio_id=f"s{n % 3}", seconds=190 + n // 2 % 5 * 5)
        | {"genre": genre_of(n) if n <= TRACKS // 2 else None}
        for n in numbers
    ]
    tracks[-1]["album_id"] = 50
    return {
        "album": [
            {"id": n, "title": f"Live at the Hall {n}", "format": ("lp", "cd")[n // 5]}
            for n in range(1, ALBUMS + 1)
        ],
        "playlist": [
            {"id": 1, "code": "rock", "name": "Loud"},
            {"id": 2, "code": "jazz", "name": "Late"},
        ],
        "entry": [{"playlist_code": genre_of(n), "track_id": n} for n in (*numbers, 901)],
        "play": [{"id": 100 + n, "track_id": n, "volume": n // 2 % 4} for n in numbers],
        "track": tracks,
    }


def as_csv(rows):
    text = io.StringIO()
    writer = csv.DictWriter(text, dict.fromkeys(name for row in rows for name in row))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def table_form(tables, **texts):
    """Keyword arguments for a multipart POST."""
    files = [("tables", (f"{name}.csv", as_csv(rows))) for name, rows in tables.items()]
    return {"files": files, "data": {name: json.dumps(text) for name, text in texts.items()}}


def read_shop(tables, **options):
    uploads = [upload("tables", as_csv(rows), f"{name}.csv") for name, rows in tables.items()]
    return ingest.read_files(uploads, ingest.Options(**OPTIONS | options), ingest.Limits())
