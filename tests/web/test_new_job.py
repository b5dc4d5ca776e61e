"""New job: how files are read, and how each guess is changed. There is no worker."""

import ast
import re
from pathlib import Path

from playwright.sync_api import expect

from graphlabel import ingest
from graphlabel.store import Role
from tests.support.api import answer
from tests.support.browser import assert_accessible, choose, click, fact
from tests.support.reviewing import expect_all_saved, give, sign_in
from tests.support.texts import LABELS, TEXTS

MARKUP = "<img src=x onerror=alert(1)>"
DROP = """([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
}"""
PASTE = """(box, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text", text);
    box.dispatchEvent(new ClipboardEvent("paste", {clipboardData}));
}"""
PEOPLE = "id,age,town,label\na,30,Oslo,red\nb,40,Oslo,blue\nc,35,Rome,red\nd,20,Rome,blue\n"


def tickets(labels=LABELS):
    rows = (
        f"t{n},{text},{label or ''}"
        for n, (text, label) in enumerate(zip(TEXTS, labels, strict=True))
    )
    return "\n".join(["id,text,label", *rows])


def drop(page, name, text):
    expect(page.get_by_text("Drop files here")).to_be_visible()
    page.evaluate(DROP, [name, text])
    return page.get_by_role("region", name=name, exact=True)


def run(page, api):
    """The one job that the service then has, and its dataset."""
    click(page, "Run")
    expect(page.get_by_text("Waiting for a worker")).to_be_visible()
    (job,) = answer(api.client.get("/v1/jobs"))["items"]
    return job, answer(api.client.get(f"/v1/datasets/{job['dataset_id']}"))


def test_content_decides_and_a_damaged_file_makes_way(api, visit):
    page = visit(api.url, "new")
    damaged = drop(page, "nodes.csv", "id,age,label\na,1,red\na,2,blue\n")
    expect(damaged.get_by_role("alert")).to_contain_text("Left out")
    good = drop(page, "tickets_to_label.csv", tickets())
    expect(good.get_by_label("Holds")).to_have_value("nodes")
    expect(good.get_by_label("Role of text")).to_have_value("text")
    expect(page.get_by_text("The job will run without nodes.csv")).to_be_visible()
    page.get_by_label("Description of login").fill("passwords")
    click(page, "Add a class")
    page.keyboard.type("shipping")
    page.get_by_label("Text encoder").select_option("Word counts alone")
    job, dataset = run(page, api)
    assert job["spec"]["class_descriptions"] == {"login": "passwords", "shipping": "shipping"}
    assert job["spec"]["text_encoder"] == "none"
    assert (dataset["name"], len(dataset["views"])) == ("tickets_to_label", 1)


def test_a_table_without_labels_or_text_can_be_labelled_first(api, visit):
    page = visit(api.url, "new", refusals=[422])
    drop(page, "Our people.csv", "id,age,town\na,30,Oslo\nb,40,Oslo\nc,35,Rome\nd,20,Rome\n")
    click(page, "Run")
    expect(page.get_by_role("alert")).to_contain_text("Press “Label rows first”")
    page.get_by_text("More settings").click()
    page.get_by_label("Any fields of the spec").fill('{"sead": 1}')
    click(page, "Label rows first")
    expect(page.get_by_role("alert")).to_contain_text("sead")
    assert answer(api.client.get("/v1/datasets"))["items"] == []

    page.get_by_label("Any fields of the spec").fill('{"seed": 1}')
    click(page, "Label rows first")
    sign_in(page, "ann")
    give(page, "young\n")
    click(page, "Start a round")
    expect(page.get_by_role("alert")).to_contain_text("A round needs labels of two classes")
    page.get_by_role("article").click()
    give(page, "old\n")
    expect_all_saved(page)
    click(page, "Start a round")
    expect(page.get_by_text("Training…")).to_be_visible()
    project = answer(api.client.get("/v1/projects/our-people"))
    assert (project["classes"], project["spec"]["seed"]) == (["old", "young"], 1)


def test_texts_without_labels_need_two_classes_which_may_be_pasted(api, visit):
    page = visit(api.url, "new")
    drop(page, "tickets.csv", tickets([None] * len(TEXTS)))
    page.get_by_label("Name of new class 1").fill("other")
    click(page, "Run")
    expect(page.get_by_role("alert")).to_contain_text("two classes or more")
    page.get_by_label("Name of new class 2").evaluate(PASTE, "billing\tfees\r\nlostCard\r\n")
    described = run(page, api)[0]["spec"]["class_descriptions"]
    assert described == {"other": "other", "billing": "fees", "lostCard": "lost Card"}


def test_a_number_in_a_wide_sheet_can_be_the_label_and_stays_so_under_another_header(api, visit):
    names = ["id", *(f"f{column}" for column in range(60))]
    rows = [[f"n{row}", *(str(row % (2 + column)) for column in range(60))] for row in range(9)]
    page = visit(api.url, "new")
    sheet = drop(page, "wide.csv", "\n".join(map(",".join, [names, *rows])))
    sheet.get_by_label("Find a column").fill("f30")
    sheet.get_by_label("Role of f30").select_option("ignored")
    sheet.get_by_label("Find a column").fill("")
    sheet.get_by_label("Role of f1", exact=True).select_option("label")
    expect(fact(page, "Classes")).to_have_text("3")

    sheet.get_by_label("Header").select_option("Has no header")
    expect(fact(page, "Classes")).to_have_text("4")
    expect(sheet.get_by_label("Role of 31")).to_have_value("ignored")
    sheet.get_by_label("Header").select_option("Has a header")
    expect(fact(page, "Classes")).to_have_text("3")
    # The arrow keys pass through Label on the way, which must not take it from f1 for good.
    choose(sheet.get_by_label("Role of f2", exact=True), "Id")
    choose(sheet.get_by_label("Role of f2", exact=True), "Ignored")
    roles = {each["name"]: each["role"] for each in run(page, api)[1]["files"][0]["columns"]}
    assert [roles[name] for name in ("id", "f1", "f2", "f30")] == ["id", "label", *["ignored"] * 2]


def test_edges_have_a_direction_and_columns_to_leave_out(api, visit):
    page = visit(api.url, "new")
    edges = drop(page, "edges.csv", "source,target,via\na,b,web\nb,c,shop\n")
    drop(page, "word_features.csv", "id,count,size\na,1,2\nb,2,4\n")
    expect(edges.get_by_label("Role of via")).to_have_value("attribute")
    expect(edges.get_by_label("Direction")).to_contain_text("Automatic: one way")
    edges.get_by_label("Role of via").select_option("ignored")
    expect(edges).to_contain_text("You left it out")
    edges.get_by_label("Role of via").select_option("attribute")
    edges.get_by_label("Direction").select_option("Both ways")
    expect(drop(page, "teams.csv", "id,label\na,red\nc,blue\n")).to_contain_text("Read as")
    dataset = run(page, api)[1]
    (relation,) = dataset["relations"]
    assert (relation["directed"], relation["columns"], dataset["name"]) == (False, ["via"], "teams")


def test_a_file_that_is_refused_can_be_mended_in_place(api, visit):
    page = visit(api.url, "new")
    drop(page, "people.csv", "id,age,nick\n" + "".join(f"n{n},{n % 7},Al{n}\n" for n in range(60)))
    teams = drop(page, "teams.csv", "id,team,mood\nn0,red,calm\nn1,blue,calm\n")
    expect(teams).to_contain_text("Read as")
    teams.get_by_label("Holds").select_option("labels")
    expect(teams.get_by_role("alert")).to_contain_text("give a column the role “Label”")
    teams.get_by_label("Role of team").select_option("label")
    expect(fact(page, "Classes")).to_have_text("2")

    expect(page.get_by_label("Role of nick")).to_have_value("ignored")
    page.get_by_label("Role of nick").select_option("feature")
    expect(fact(page, "Features")).not_to_have_text("1")
    page.get_by_label("Role of nick").select_option("ignored")
    expect(fact(page, "Features")).to_have_text("1")
    assert answer(api.client.get("/v1/datasets"))["items"] == []


def test_no_file_is_replaced_mixed_in_or_changed_in_silence(api, visit, tmp_path):
    page = visit(api.url, "new?example")
    expect(fact(page, "Nodes")).to_have_text("34")
    drop(page, "people.csv", "id,height\na,1\nb,2\nc,3\n")
    expect(page.get_by_text("take the place of the example’s")).to_be_visible()
    expect(fact(page, "Nodes")).to_have_text("3")

    (tmp_path / "people.csv").write_text(PEOPLE)
    page.locator("input[type=file]").set_input_files(tmp_path / "people.csv")
    expect(page.get_by_text("replaced the earlier file")).to_be_visible()
    expect(fact(page, "Nodes")).to_have_text("4")
    (tmp_path / "people.csv").write_text("something else")
    click(page, "Keep both")
    expect(fact(page, "Features, in 2 views")).to_be_visible()
    click(page, "Run")
    expect(page.get_by_role("alert")).to_contain_text("people (2).csv changed on disk")
    assert run(page, api)[1]["classes"] == ["blue", "red"]


def test_a_value_that_looks_missing_is_pointed_out_and_can_be_dismissed(api, visit):
    page = visit(api.url, "new")
    drop(
        page,
        "tickets.csv",
        tickets([label or ("NA", "-")[n % 2] for n, label in enumerate(LABELS)]),
    )
    expect(page.get_by_text("press “Not a class” beside it")).to_be_visible()
    for value in ("NA", "-", "login"):
        click(page, f"Not a class: {value}")
        expect(page.get_by_label(f"Not a class: {value}")).to_have_count(0)
    click(page, "Count login as a class")
    dataset = run(page, api)[1]
    assert (dataset["classes"], dataset["labeled"]["train"]) == (["billing", "login"], 4)


def test_a_declined_key_can_be_given_later_and_a_lost_answer_makes_one_job(api, visit):
    key = api.store.keys.create("writer", Role.WRITE)
    api.client.headers["Authorization"] = f"Bearer {key}"
    page = visit(api.url, "new", refusals=[401])
    drop(page, "people.csv", PEOPLE)
    click(page, "Not now")
    expect(page.get_by_role("alert")).to_contain_text("needs a key")
    click(page, "Enter a key")
    page.get_by_label("API key", exact=True).fill(key)
    page.keyboard.press("Enter")
    expect(fact(page, "Nodes")).to_have_text("4")

    page.evaluate("""() => {
        const send = fetch;
        window.fetch = async (...request) => {
            window.fetch = send;
            await send(...request);
            throw new TypeError("The answer was lost.");
        };
    }""")
    click(page, "Run")
    expect(page.get_by_role("alert")).to_contain_text("did not answer")
    assert run(page, api)[0]["status"] == "queued"


def test_every_message_names_the_pages_controls_and_leaves_users_text(api, visit):
    options = "|".join(name for name in ingest.Options.model_fields if name != "files")
    names_an_option = re.compile(rf"options? ({options})\b|\b\w+_columns?\b|class_descriptions")
    folders = ("assembly", "columns", "content", "formats", "interpretation", "related", "roles")
    sources = [
        path for name in folders for path in (Path(ingest.__file__).parent / name).rglob("*.py")
    ]
    messages = [text for path in sources for text in texts_in(path) if names_an_option.search(text)]
    assert len(messages) > 20
    quoted = "label_column.csv: column 'the option id_column' is odd."
    page = visit(api.url, "new")
    *reworded, kept = page.evaluate(
        """async (messages) => {
            const { inPageWords } = await import("/static/js/screens/start/wording.js");
            return messages.map(inPageWords);
        }""",
        [*messages, quoted],
    )
    assert ([text for text in reworded if names_an_option.search(text)], kept) == ([], quoted)


def texts_in(path):
    """A module's phrases, other than its docstrings."""
    nodes = list(ast.walk(ast.parse(path.read_text())))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    values = (
        node.value for node in nodes if isinstance(node, ast.Constant) and node not in docstrings
    )
    return [value for value in values if isinstance(value, str) and " " in value]


def test_markup_long_names_and_150_classes_fit_a_phone_as_text(api, visit):
    rows = [f"n{n},{MARKUP} {TEXTS[n % 12]} {n},{MARKUP}{'x' * 120}{n % 150}" for n in range(300)]
    page = visit(api.url, "new", viewport={"width": 400, "height": 800})
    drop(page, f"{MARKUP}{'y' * 100}.csv", "\n".join([f"id,{MARKUP}{'z' * 200},label", *rows]))
    expect(fact(page, "Classes")).to_have_text("150")
    page.get_by_label("Find a class").fill("x149")
    expect(page.get_by_role("button", name="Not a class")).to_have_count(1)
    assert page.locator("main img").count() == 0
    assert_accessible(page)
