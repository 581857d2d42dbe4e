"""A team as a YAML file."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from agents_app.wording import gettext, gettext_noop, listed

from .team import FORMAT, TeamSpec
from .validation import InvalidTeam, Location, Problem, parse_team

BUNDLED = Path(__file__).parent / "teams"
MAX_BYTES = 2**20
MAX_DEPTH = 16

_HINTS = {
    "'\\t'": gettext_noop("indent with spaces, not tabs"),
    "mapping values": gettext_noop("check the indentation, and put quotes around a value that holds a colon"),
    "expected ',' or": gettext_noop(
        "close the bracket, and put quotes around a value in it that holds a ? or :"
    ),
    "expected <block end>": gettext_noop(
        "check the indentation, and put quotes around a value that starts with { or ["
    ),
}

Check = Callable[[TeamSpec], None]


class _Loader(yaml.BaseLoader):
    """Reads every value as text, so that the keyword `no` stays a word, and refuses what hides data."""

    depth = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        event = self.peek_event()  # type: ignore[no-untyped-call]
        if isinstance(event, yaml.AliasEvent):
            raise _fault(gettext("aliases are not supported; write the value out"), event.start_mark)
        if self.depth > MAX_DEPTH:
            raise _fault(gettext("nested more than %(limit)s deep") % {"limit": MAX_DEPTH}, event.start_mark)
        self.depth += 1
        node = super().compose_node(parent, index)
        self.depth -= 1
        return node

    def scan_flow_scalar(self, style: Any) -> Any:
        start = self.get_mark()
        try:
            token = super().scan_flow_scalar(style)
            # JSON writes an emoji as two escapes, which this joins. Half of one fails here.
            token.value = token.value.encode("utf-16", "surrogatepass").decode("utf-16")
        except (ValueError, OverflowError):
            raise _fault(gettext("an escape names a character that does not exist"), start) from None
        return token

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        mapping = super().construct_mapping(node, deep)
        seen = set()
        for key, _ in node.value:
            if key.value in seen:
                raise _fault(
                    gettext("the key “%(value)s” appears twice") % {"value": key.value}, key.start_mark
                )
            seen.add(key.value)
        return {key: value for key, value in mapping.items() if value != ""}


class _Dumper(yaml.SafeDumper):
    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)


def _fault(problem: str, mark: Any) -> InvalidTeam:
    return InvalidTeam(Problem(problem, line=mark.line + 1))


def load_team(content: bytes, check: Check | None = None) -> TeamSpec:
    """Each problem names its line, also those that `check` raises."""
    if len(content) > MAX_BYTES:
        raise InvalidTeam(gettext("A team file may be 1 MiB at most"))
    root, data = read_yaml(content)
    try:
        spec = parse_team(data)
        if check:
            check(spec)
    except InvalidTeam as invalid:
        located = [replace(each, line=line_of(root, each.location)) for each in invalid.problems]
        raise InvalidTeam(*sorted(located, key=lambda problem: problem.line)) from None
    return spec


def read_yaml(content: bytes) -> tuple[Any, Any]:
    """Its tree, for `line_of`, and its data."""
    try:
        loader = _Loader(content)
        root = loader.get_single_node()
        return root, root and loader.construct_document(root)
    except yaml.MarkedYAMLError as error:
        hint = next((gettext(hint) for words, hint in _HINTS.items() if words in str(error.problem)), None)
        raise _fault(hint or str(error.problem), error.problem_mark) from None
    except yaml.reader.ReaderError as error:
        raise InvalidTeam(
            gettext("The file is not UTF-8 text (%(reason)s). Save it as UTF-8") % {"reason": error.reason}
        ) from None


def line_of(node: Any, location: Location) -> int:
    """The line of the deepest part of the location that the file has."""
    marked = node
    for key in location:
        if isinstance(node, yaml.SequenceNode) and isinstance(key, int):
            marked = node = node.value[key]
        elif isinstance(node, yaml.MappingNode) and (
            pairs := [pair for pair in node.value if pair[0].value == key]
        ):
            marked, node = pairs[0]
        else:
            break
    return marked.start_mark.line + 1 if marked else 1


def bundled_teams() -> dict[str, Path]:
    return {path.stem: path for path in sorted(BUNDLED.glob("*.yaml"))}


def read_team(name: str, check: Check | None = None) -> TeamSpec:
    """Read the file at this path or, if there is none, the bundled team of this name."""
    bundled = bundled_teams()
    path = Path(name) if Path(name).is_file() else bundled.get(name)
    if path is None:
        raise InvalidTeam(
            gettext("“%(name)s” is neither a file nor a bundled team (%(names)s)")
            % {"name": name, "names": listed(bundled)}
        )
    with path.open("rb") as file:
        return load_team(file.read(MAX_BYTES + 1), check)


def dump_team(spec: TeamSpec) -> str:
    return as_yaml({"format": FORMAT} | spec.model_dump(mode="json", exclude_defaults=True))


def as_yaml(data: Any) -> str:
    return yaml.dump(data, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=110)
