import re

import pytest
from playwright.sync_api import expect

import gatelearn
from gatelearn_core.training.settings import Settings
from tests.server.running import TOKEN, Server
from tests.servers import eventually

expect.set_options(timeout=30_000)


@pytest.fixture
def page(tab, server):
    """Logged in by the link."""
    tab.goto(f"{server.url}/login#token={TOKEN}")
    tab.wait_for_url(f"{server.url}/")
    return tab


def job_of(page, client):
    page.wait_for_url(re.compile(r"/jobs/\d+$"))
    return client.job(page.url.rpartition("/")[2]).wait()


def test_log_in_click_xor_together_and_see_its_curve_and_proof(tab, server, client):
    tab.goto(f"{server.url}/new")
    for refusals, token in enumerate(("wrong", TOKEN)):
        expect(tab.get_by_text("not this server's token")).to_have_count(refusals)
        tab.get_by_label("Token").fill(token)
        tab.get_by_role("button", name="Log in").click()
    for row in ("0 1", "1 0"):
        tab.get_by_label(f"Output for {row}", exact=True).click()
    tab.get_by_label("Epochs").fill("30")
    tab.get_by_role("button", name="Submit").click()

    run = job_of(tab, client).runs[0]
    expect(tab.get_by_role("heading", level=1)).to_have_text("xor")
    expect(tab.locator("#figure-errors .js-line")).to_be_attached()
    drawn = tab.locator("#figure-errors .plot").evaluate("plot => plot.data[0].y")
    assert len(drawn) == 30 and drawn == run.history.errors.tolist()
    expect(tab.locator(".verdict")).to_contain_text("(0,1) + (1,0) = (0,0) + (1,1)")
    expect(tab.locator(".witness tbody tr")).to_have_count(4)
    expect(tab.locator("#answers .wrong")).to_have_count(round(4 * (1 - run.accuracy)))
    assert tab.evaluate("document.cookie") == ""

    tab.get_by_role("button", name="Log out").click()
    tab.wait_for_url("**/login")
    tab.goto(server.url)
    assert tab.url.endswith("/login")


def test_the_keyboard_alone_submits_a_table_and_moves_its_line(page, server, client):
    def press_on(selector, key):
        for _ in range(40):
            if page.evaluate("selector => document.activeElement.matches(selector)", selector):
                return page.keyboard.press(key)
            page.keyboard.press("Tab")
        raise AssertionError(f"the Tab key does not reach {selector}")

    page.goto(f"{server.url}/new")
    press_on("[aria-label='Output for 0 1']", "Space")
    press_on("#submit", "Enter")
    job = job_of(page, client)
    assert job.dataset.targets[:, 0].tolist() == [False, True, False, False]
    expect(page.locator(".player output")).to_have_text(f"epoch {job.runs[0].epochs}")
    press_on(".player input", "Home")
    expect(page.locator(".player output")).to_have_text("epoch 1")
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Enter")
    expect(page.locator(".player output")).not_to_have_text("epoch 1")


def test_a_refused_setting_keeps_the_form_and_its_file(page, server, client):
    page.goto(f"{server.url}/new")
    assert all(page.locator(f"#settings-{name}").count() for name in Settings.model_fields)
    page.get_by_role("radio", name="File").check()
    content = b"id,note,size,kind\n1,7,1,a\n2,8,2,a\n3,7,5,b\n"
    page.get_by_label("Data file").set_input_files(
        {"name": "sizes.csv", "mimeType": "text/csv", "buffer": content}
    )
    page.get_by_label("Ignore").fill("id, note")
    page.get_by_label("Learning rate").fill("-1")
    page.get_by_role("button", name="Submit").click()
    expect(page.locator("#refusal")).to_contain_text("give a positive finite number")
    expect(page.get_by_label("Learning rate")).to_be_focused()
    page.get_by_label("Learning rate").fill("0.1, 1")
    page.keyboard.press("Enter")
    assert job_of(page, client).dataset.features == ["size"]
    expect(page.locator("#confusion")).to_contain_text("The majority guess, always 'a', gets 66.7%")
    expect(page.locator("#totals")).to_contain_text("Mean training accuracy")
    with page.expect_download() as download:
        page.get_by_role("link", name="model.json").click()
    assert gatelearn.Model.load(download.value.path()).predict([[6]]).tolist() == ["b"]


def test_the_list_keeps_up_filters_and_cancels(page, client):
    page.get_by_role("link", name="running").click()
    expect(page.get_by_text("No running jobs")).to_be_visible()
    job = client.submit("xor:16", epochs=10**6)
    bar = page.get_by_label(f"Progress of job {job.id}")
    cancel = page.get_by_label(f"Cancel job {job.id}")
    cancel.focus()
    expect(bar).not_to_have_attribute("value", bar.get_attribute("value"))
    expect(cancel).to_be_focused()  # an update must not take the focus away
    page.keyboard.press("Enter")
    expect(page.get_by_text("No running jobs")).to_be_visible()
    assert job.state == "cancelled"


def test_a_jobs_page_follows_it_while_it_trains(page, server, client):
    job = client.submit("xor:16", epochs=10**6)
    page.goto(f"{server.url}/jobs/{job.id}")
    expect(page.locator(".verdict")).to_contain_text("No single neuron")
    page.wait_for_selector("#figure-errors .js-line", state="attached")
    plot = page.locator("#figure-errors .plot").element_handle()  # the same one must be redrawn

    def last_epoch():
        return plot.evaluate("plot => plot.data[0].x.at(-1)")

    seen = last_epoch()
    eventually(lambda: last_epoch() > seen)
    page.get_by_label(f"Cancel job {job.id}").click()
    expect(page.get_by_label(f"Retry job {job.id}")).to_be_visible()


def test_names_stay_text_and_no_page_is_wider_than_a_phone(page, server, client, hostile_dataset):
    job = client.submit(hostile_dataset, epochs=10, seed=range(12)).wait()
    proofs = client.analyze("all:2").wait()
    page.set_viewport_size({"width": 360, "height": 740})
    for path in (
        "/",
        "/new",
        "/plugins",
        "/docs",
        "/jobs/0",
        f"/jobs/{proofs.id}",
        f"/jobs/{job.id}",
    ):
        page.goto(server.url + path)
        expect(page.locator("[aria-busy]")).to_have_count(0)
        assert page.evaluate("[document.documentElement.scrollWidth, window.hacked]") == [360, None]
    expect(page.get_by_role("heading", level=1)).to_have_text(hostile_dataset.name)
    expect(page.locator(".verdict")).to_contain_text(hostile_dataset.outputs[0])
    for figure in ("boundary", "proof"):
        for title, name in zip(("xtitle", "ytitle"), hostile_dataset.features, strict=True):
            expect(page.locator(f"#figure-{figure} .{title}")).to_have_text(name)


def test_an_empty_server_offers_a_start_and_a_lost_one_is_reported(tab, tmp_path):
    with Server(f"sqlite:///{tmp_path}/jobs.db") as server:
        tab.goto(f"{server.url}/login#token={TOKEN}")
        expect(tab.get_by_text("No jobs yet")).to_be_visible()
        tab.get_by_role("button", name="Train AND").click()
        expect(tab.locator("#outcome")).to_contain_text("converged")
        tab.on("dialog", lambda dialog: dialog.accept())
        tab.get_by_role("button", name="Delete").click()
        expect(tab.get_by_text("No jobs yet")).to_be_visible()
    expect(tab.get_by_role("alert")).to_contain_text("The server does not answer")


def test_a_verdict_leaves_out_the_held_out_rows(api, client):
    job = client.submit("xor", holdout=0.25, epochs=1).wait()
    assert "One neuron can do this" in api.get(f"/jobs/{job.id}/verdict").text


def test_a_large_dataset_is_left_to_a_worker_to_decide(api):
    job = api.post("/v1/jobs?wait=60", json={"dataset": "xor:20", "epochs": 1}).json()
    text = api.get(f"/jobs/{job['id']}/verdict").text
    assert "too large to decide" in text and "Analyze the dataset" in text


def test_the_page_of_a_large_sweep_is_small_and_counts_every_run(api, client):
    job = client.submit("all:4", epochs=3).wait()
    text = api.get(f"/jobs/{job.id}/results").text
    assert "65,536" in text and "From a sample" in text and len(text) < 50_000


def test_a_pasted_list_is_taken_and_rows_are_shown_by_their_lines(page, server, client):
    page.goto(f"{server.url}/new")
    page.get_by_role("radio", name="File").check()
    rows = "".join(f"5%,1/2/20,NA,{n},{int(n > 20)}\n" for n in range(90))
    content = f"share,day,area,n,y\n5%,1/2/20,NA,,0\n{rows}5%,1/2/20,NA,80,0\n"
    page.get_by_label("Data file").set_input_files(
        {"name": "sales.csv", "mimeType": "text/csv", "buffer": content.encode()}
    )
    page.get_by_label("Ignore").fill("['share', 'day']")
    page.get_by_label("Missing", exact=True).select_option("drop")
    page.get_by_text("More about the file").click()
    page.get_by_label("Missing words").fill("[]")
    page.get_by_role("button", name="Submit").click()
    job = job_of(page, client)
    assert job.dataset.features == ["area=NA", "n"]
    expect(page.locator("#answers th").first).to_have_text("line")
    expect(page.locator("#answers tbody tr").last.locator("td").first).to_have_text("93")
    page.goto(f"{server.url}/jobs/{client.analyze(job.dataset).wait().id}")
    expect(page.locator(".witness th").first).to_have_text("line")
    expect(page.locator(".witness tbody tr").last.locator("td").first).to_have_text("93")
