"""Related tables on the page: from their files to a job, and in a project."""

import json
import shlex

import pytest
from playwright.sync_api import expect

from tests.support.api import WAIT, answer
from tests.support.browser import assert_accessible, choose, click, fact, press
from tests.support.projects import ProjectApi
from tests.support.record_shop import OPTIONS, as_csv, shop, table_form, track
from tests.support.reviewing import sign_in
from tests.support.table_files import as_csv as csv_files
from tests.support.table_files import as_sqlite, as_workbook

MARKUP = "<img src=x onerror=alert(1)>"
PHONE = {"width": 400, "height": 800}
TRACKS = range(1, 61)
GENRES = [("jazz", "rock")[n % 2] if n <= 40 else None for n in TRACKS]
TABLES = {
    "album": {"id": [*range(1, 7)], "format": ["lp", "cd", "cd"] * 2},
    "track": {
        "id": [*TRACKS],
        "album_id": [n % 6 + 1 if n > 6 else 99 for n in TRACKS],
        "seconds": [180 + n * 7 % 50 for n in TRACKS],
        "genre": GENRES,
    },
}


def add_files(scope, files, picker="input[type=file]"):
    sent = [{"name": name, "mimeType": "", "buffer": content} for name, content in files.items()]
    scope.locator(picker).set_input_files(sent)


def link_row(page, source):
    return page.locator(".links tr").filter(has_text=f"{source} →")


def run(page, api):
    """The dataset of the one job that the service then has."""
    press(page, "Run")
    expect(page.get_by_text("Waiting for a worker")).to_be_visible()
    (job,) = answer(api.client.get("/v1/jobs"))["items"]
    return answer(api.client.get(f"/v1/datasets/{job['dataset_id']}"))


def test_a_database_is_drawn_and_its_links_are_changed_by_keyboard(api, visit):
    tables = TABLES | {
        "track": TABLES["track"] | {"shelf": [genre and f"for {genre}" for genre in GENRES]},
        "play": {"what": [*TRACKS, *TRACKS], "volume": [1, 2, 3] * 40},
        MARKUP: {"note": ["one", "two"]},
    }
    keys = {"track": ["primary key (id)", "foreign key (album_id) references album (id)"]}
    page = visit(api.url, "new", viewport=PHONE)
    add_files(page, as_sqlite(tables, keys))
    expect(link_row(page, "track.album_id")).to_contain_text("album.id90%Declared")
    expect(page.get_by_role("img", name="4 tables and 1 link")).to_contain_text("90%")
    choose(page.get_by_label("Table to label"), "track")
    expect(page.get_by_label("Label column")).to_contain_text("genre")
    page.get_by_label("Label column").select_option("genre")
    expect(fact(page, "Train labels")).to_have_text("40")
    leak = page.get_by_text("'track.shelf' gives the label away")
    expect(leak).to_contain_text("Give it the role “Ignored”")
    expect(page.get_by_text("No link joins")).to_contain_text("untick “Use” beside them")
    assert_accessible(page)
    assert page.locator("main img").count() == 0

    press(page, f"Use {MARKUP}", "checkbox", "Space")
    press(page, "Remove the link from track.album_id")
    expect(page.get_by_text("Add a link", exact=True)).to_be_focused()
    page.keyboard.press("Enter")
    ends = {"From table": "play", "From column": "what", "To table": "track", "To column": "id"}
    for menu, option in ends.items():
        choose(page.get_by_label(menu), option)
    press(page, "Add this link")
    expect(link_row(page, "play.what")).to_contain_text("track.id100%Added by you")
    assert_accessible(page)

    dataset = run(page, api)
    assert [table["name"] for table in dataset["tables"]] == ["album", "play", "track"]
    assert [(link["from"], link["to"]) for link in dataset["links"]] == [("play.what", "track.id")]
    assert (dataset["target_table"], dataset["classes"]) == ("track", ["jazz", "rock"])
    click(page, "Compare methods", "link")
    expect(page.get_by_role("img", name="The rows of track get the labels")).to_be_visible()


@pytest.mark.parametrize("files_of", [csv_files, as_workbook])
def test_files_and_sheets_that_refer_to_each_other_are_read_as_tables(api, visit, files_of):
    labelled = TABLES["track"].copy()
    labelled["label"] = labelled.pop("genre")
    page = visit(api.url, "new")
    add_files(page, files_of(TABLES | {"track": labelled}))
    expect(link_row(page, "track.album_id")).to_contain_text("album.id90%Inferred")
    expect(page.get_by_label("Label column")).to_have_value("label")
    related = ("These are related tables, joined by keys", "checkbox", "Space")
    press(page, *related)
    expect(page.get_by_role("region", name="Tables and links")).to_be_hidden()
    press(page, *related)
    expect(fact(page, "Rows to label")).to_have_text("60")
    assert run(page, api)["target_table"] == "track"


def test_a_project_explains_by_shared_rows_takes_rows_and_predicts(service, visit):
    form = table_form(shop(), options=OPTIONS, spec={"effort": "fast"})
    job = answer(service.client.post("/v1/label", **form, headers=WAIT))
    project = ProjectApi(service.client, job_id=job["id"])
    page = visit(service.url, f"projects/{project.name}/review?node=33")
    sign_in(page, "ann")
    expect(page.get_by_text("shares album 'Live at the Hall 1' with 3 labelled")).to_be_visible()

    click(page, "Home", "link")
    expect(page.locator(".command")).to_contain_text('"tables"')
    request = json.loads(shlex.split(page.locator(".command").inner_text())[-1])
    assert request["tables"]["track"][0]["album_id"] == "1"
    (item,) = answer(project.post("/predict", **request))["items"]
    assert item["node_id"] == "a-new-row"

    rows = {"track": [track(70, 9)], "album": [{"id": 9, "title": "New", "format": "cd"}]}
    files = {f"{name}.csv": as_csv(each).encode() for name, each in rows.items()}
    add_files(page, files, "input[name=tables]")
    expect(page.get_by_text("would add 1 new row of track and 1 row of album.")).to_be_visible()
    press(page, "Add these")
    expect(page.get_by_text("Added 1 new row of track")).to_be_visible()
    assert "70" in project.rows()
