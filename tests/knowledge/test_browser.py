from django.test import Client
from playwright.sync_api import expect


def test_a_folder_is_sent_without_its_pictures_and_too_much_is_stopped(
    transactional_db, admin_user, live_url, tmp_path, request
):
    (client := Client()).force_login(admin_user)  # Playwright's event loop bars queries, so it starts later.
    page = request.getfixturevalue("open_page")(f"{live_url}/admin/login/")
    page.context.add_cookies(
        [{"name": "sessionid", "value": client.cookies["sessionid"].value, "url": live_url}]
    )
    page.goto(f"{live_url}/admin/knowledge/article/import/")
    large = b"x" * 3 * 2**20
    page.get_by_label("Files").set_input_files({"name": "a.csv", "mimeType": "text/csv", "buffer": large})
    expect(page.get_by_role("alert")).to_contain_text("Import it in parts")
    expect(page.get_by_role("button", name="Import")).to_be_disabled()

    for name, content in {"a/returns.md": b"Text", "photo.png": large, ".trash/old.md": b"Text"}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    page.get_by_label("Files").set_input_files([])
    page.get_by_label("Or a folder").set_input_files(tmp_path)
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("status").get_by_role("listitem")).to_have_text(["returns"])
