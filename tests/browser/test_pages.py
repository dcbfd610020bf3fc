"""The pages around the workspace: projects, files, questions, subjects, settings and the API."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.samples import as_csv, commute

expect.set_options(timeout=30_000)


@pytest.fixture
def project_page(page, server):
    server.sign_in(page)
    page.get_by_label("Name").fill("<b>Deer</b> & co")
    page.get_by_role("button", name="Create project").click()
    page.get_by_role("link", name="Files", exact=True).click()
    page.on("dialog", lambda dialog: dialog.accept())
    return page


def choose(page, content, name):
    page.get_by_label("Choose files").set_input_files(
        {"name": name, "mimeType": "", "buffer": content}
    )


def assert_accessible(page):
    violations = Axe().run(page).response["violations"]
    assert [each["id"] for each in violations if each["impact"] in ("serious", "critical")] == []


def test_a_file_with_no_header_is_mapped_with_a_preview(project_page):
    page = project_page
    fixes = commute("taxi").select("subject", "time", "lon", "lat")
    choose(page, fixes.write_csv(include_header=False, datetime_format="%F %T").encode(), "raw.txt")
    expect(page.get_by_text("Needs input")).to_be_visible()
    page.get_by_role("link", name="raw.txt").click()

    page.get_by_label("What column 3 holds").select_option("lon")
    page.get_by_label("What column 4 holds").select_option("lat")
    page.get_by_label("Another time zone").fill("+05:00")
    expect(page.locator("#outcome")).to_contain_text("4 March 2024 at 01:00")
    assert_accessible(page)
    page.get_by_role("button", name="Import", exact=True).click()

    page.wait_for_url(lambda url: "uploads" not in url)
    page.get_by_role("link", name="Files", exact=True).click()
    expect(page.get_by_role("cell", name=str(fixes.height), exact=True)).to_be_visible()


def test_a_refused_file_says_why_and_can_be_withdrawn(project_page):
    page = project_page
    choose(page, b"animal,time,lon,lat\nx,noon,11,46\n", "bad.csv")
    expect(page.get_by_text("Failed")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("link", name="bad.csv").click()
    expect(page.locator(".notice.error")).to_contain_text("line 2")
    page.get_by_role("button", name="Withdraw").click()
    expect(page.get_by_role("heading", name="Files")).to_be_visible()
    expect(page.get_by_role("link", name="bad.csv")).to_have_count(0)


def test_subjects_are_renamed_deployed_and_merged(project_page, page_problems):
    page = project_page
    choose(page, as_csv(commute("<i>a</i>"), commute("b", first_day=3)), "two.csv")
    expect(page.get_by_text("Done")).to_be_visible()
    page.get_by_role("link", name="Subjects").click()
    dialog, report = page.get_by_role("dialog"), page.get_by_role("table").first

    report.get_by_role("row", name="<i>a</i>").get_by_role("button", name="Rename").click()
    dialog.get_by_label("Name").fill("b")
    dialog.get_by_role("button", name="Save").click()
    expect(dialog.get_by_role("alert")).to_contain_text("There is a b already")
    assert "400" in page_problems.pop()
    dialog.get_by_label("Name").fill("doe")
    dialog.get_by_role("button", name="Save").click()
    expect(report.get_by_role("rowheader", name="doe")).to_be_visible()

    page.get_by_role("button", name="Set dates").first.click()
    dialog.get_by_label("From (UTC)").fill("2024-03-05T00:00")
    dialog.get_by_role("button", name="Save").click()
    expect(page.get_by_role("cell", name="still on")).to_be_visible()
    assert_accessible(page)

    report.get_by_role("button", name="Merge").first.click()
    dialog.get_by_label("Give its fixes to").select_option(label="doe")
    dialog.get_by_role("button", name="Merge").click()
    expect(report.get_by_role("rowheader")).to_have_text(["doe"])
    expect(report).to_contain_text(f"{2 * commute().height:,}")


def test_an_owner_adds_a_member_and_deletes_the_project(project_page, server):
    page = project_page
    server.token("colleague")
    page.get_by_role("button", name="More").click()
    page.get_by_role("link", name="Settings").click()
    page.get_by_label("Name", exact=True).fill("Doomed")
    page.get_by_role("button", name="Save").first.click()
    expect(page.locator(".project-name")).to_have_text("Doomed")
    page.get_by_role("button", name="Add a member").click()
    page.get_by_label("User name").fill("colleague")
    page.get_by_role("dialog").get_by_role("button", name="Save").click()
    expect(page.get_by_role("row", name="colleague")).to_contain_text("Viewer")
    assert_accessible(page)

    page.get_by_role("button", name="Delete project").click()
    expect(page.get_by_role("heading", name="New project")).to_be_visible()
    expect(page.get_by_text("Doomed")).to_have_count(0)
    assert_accessible(page)


def test_a_token_is_made_and_the_api_page_is_served_locally(page, server):
    server.sign_in(page)
    page.get_by_role("link", name="admin").click()
    page.get_by_role("button", name="Make a token").click()
    expect(page.locator("output")).not_to_be_empty()
    assert_accessible(page)
    page.get_by_role("link", name="API reference").click()
    expect(page.get_by_text("/api/v1/account/").first).to_be_visible()
