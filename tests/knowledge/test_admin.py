import pytest
from django.contrib.auth.models import Group, User
from django.core.files.uploadedfile import SimpleUploadedFile
from pytest_django.asserts import assertContains, assertNotContains

from support.knowledge.models import Article

LIST = "/admin/knowledge/article/"


@pytest.fixture
def sign_in(client, db):
    def as_role(role):
        user = User.objects.create(username=role, is_staff=True)
        user.groups.add(Group.objects.get(name=role))
        client.force_login(user)
        return client

    return as_role


@pytest.fixture
def editor(sign_in):
    return sign_in("editor")


def upload(name, text):
    return SimpleUploadedFile(name, text.encode())


def test_an_editor_writes_an_article_and_tries_a_search(editor, team):
    assertContains(editor.get(LIST), "There are no help articles yet")
    editor.post(f"{LIST}add/", {"title": "Returns", "body": "Within <b>30</b> days.", "team": team.pk})
    found = editor.get(f"{LIST}try/", {"query": "returning", "team": team.pk})
    assertContains(found, "Within &lt;b&gt;30&lt;/b&gt; days.")
    assertContains(editor.get(f"{LIST}try/", {"query": "returning"}), "The agent would get nothing")


def test_the_preview_renders_markdown_and_nothing_active(editor):
    body = "**Bold** <script>x()</script> [a](javascript:x()) ![b](https://a.example/b.png)"
    page = editor.get(f"{LIST}{Article.objects.create(title='A', body=body).pk}/change/")
    assertContains(page, "<strong>Bold</strong>")
    for active in ("<script>x", 'href="javascript', 'src="https://a.example'):
        assertNotContains(page, active)


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"title": "ＲETURNS"}, "Another article has this title"),
        ({"url": "ftp://a.example"}, "Start with https"),
    ],
)
def test_the_form_explains_a_fault(editor, change, expected):
    Article.objects.create(title="Returns", body="Text")
    assertContains(editor.post(f"{LIST}add/", {"title": "New", "body": "Text"} | change), expected)


def test_an_import_says_what_became_of_each_article(editor):
    editor.post(f"{LIST}add/", {"title": "same", "body": "One\r\nTwo"})
    Article.objects.create(title="changed", body="Old")
    files = [upload("faq.csv", "question,answer\nchanged,New")]
    folder = [upload("same.md", "One\nTwo"), upload("new.md", "Text"), upload("logo.png", "")]
    page = editor.post(f"{LIST}import/", {"uploads": files, "folder": folder})
    assertContains(page, "1 added, 1 updated, 1 unchanged")
    result = page.context["result"]
    assert (result.added, result.updated, result.unchanged) == (["new"], ["changed"], ["same"])


def test_a_refused_import_says_why(editor):
    assertContains(editor.post(f"{LIST}import/"), "Choose some files")
    page = editor.post(f"{LIST}import/", {"uploads": [upload("a.md", "Text"), upload("b.md", "")]})
    assertContains(page, "Nothing was imported.<br>b.md: body is empty")


@pytest.mark.parametrize(("role", "statuses"), [("operator", [200, 403]), ("shop", [403, 403])])
def test_who_may_search_and_import(sign_in, role, statuses):
    client = sign_in(role)
    assert [client.get(f"{LIST}try/").status_code, client.post(f"{LIST}import/").status_code] == statuses


def test_the_list_takes_no_query_for_each_article(editor, team, django_assert_num_queries):
    for number in range(20):
        Article.objects.create(title=f"Article {number}", body="Text", team=team)
    with django_assert_num_queries(9):
        assertContains(editor.get(LIST, {"q": "text"}), 'class="field-title"', count=20)
