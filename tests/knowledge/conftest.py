import io

import pytest
from django.core.management import call_command

from agents_app.definitions.models import Team


@pytest.fixture
def team(db):
    return Team.objects.create(name="Shop", slug="shop")


@pytest.fixture
def run_import(db, tmp_path, monkeypatch):
    """Write these files, import the only one or else their folder, and return what the command printed."""
    monkeypatch.setattr("support.ops.command.prepare_database", lambda: None)

    def run(files, *options):
        for name, content in files.items():
            (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        target = path if len(files) == 1 else tmp_path
        call_command("articles", "import", str(target), *options, stdout=(output := io.StringIO()))
        return output.getvalue().strip()

    return run
