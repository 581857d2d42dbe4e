PYTHON ?= python3
PORT ?= 8000
UV := .tools/bin/uv
BIN := .venv/bin
INSTALLED := .venv/.installed
# Tests start the program dozens of times, and each would compile it anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint install messages

demo: $(INSTALLED)
	@$(BIN)/switchboard demo --port $(PORT)

# TEST_DATABASE=postgresql runs the same tests on a throwaway PostgreSQL.
test: $(INSTALLED)
	$(BIN)/pytest -n 2 --dist loadgroup $(ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: $(INSTALLED)

# Needs GNU gettext.
messages: $(INSTALLED)
	$(BIN)/django-admin makemessages --locale zh_Hans --no-location --no-obsolete --no-wrap
	msgfmt --check-format -o locale/zh_Hans/LC_MESSAGES/django.mo locale/zh_Hans/LC_MESSAGES/django.po

$(UV):
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Switchboard needs Python 3.11 or later. Name one with: make PYTHON=python3.11")'
	$(PYTHON) -m venv .tools
	.tools/bin/python -m pip install --quiet --disable-pip-version-check 'uv>=0.14,<0.15'

$(INSTALLED): pyproject.toml uv.lock | $(UV)
	$(UV) sync --frozen --compile-bytecode --python .tools/bin/python
	@touch $@
