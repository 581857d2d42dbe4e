"""Read transcripts.jsonl as turns."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass
class RecordedCall:
    name: str
    arguments: dict[str, Any]
    result: str

    @property
    def data(self) -> Any:
        return json.loads(self.result) if self.result.startswith(("{", "[")) else self.result


@dataclass
class Turn:
    message: str
    rounds: list[list[RecordedCall]] = field(default_factory=list)
    """The calls of each model answer before the reply."""
    reply: str = ""

    @property
    def calls(self) -> list[RecordedCall]:
        return [call for calls in self.rounds for call in calls]


@dataclass
class Recording:
    task: str
    customer: str
    turns: list[Turn]


def read_recordings(folder: Path) -> list[Recording]:
    shop = json.loads((folder / "db.json").read_text(encoding="utf-8"))
    with (folder / "transcripts.jsonl").open(encoding="utf-8") as lines:
        return [_recording(json.loads(line), shop) for line in lines]


def _recording(row: dict[str, Any], shop: dict[str, Any]) -> Recording:
    results = {each["id"]: each["content"] for each in row["messages"] if each["role"] == "tool"}
    turns: list[Turn] = []
    for message in row["messages"][1:]:  # The first is a fixed greeting.
        if message["role"] == "user":
            turns.append(Turn(message["content"]))
        elif calls := message.get("tool_calls"):
            turns[-1].rounds.append(
                [RecordedCall(each["name"], each["arguments"], results[each["id"]]) for each in calls]
            )
        elif message["role"] == "assistant":
            turns[-1].reply = message["content"]
    owners = (
        call.result
        if call.result in shop["users"]
        else shop["orders"].get(call.arguments.get("order_id"), {}).get("user_id")
        for turn in turns
        for call in turn.calls
    )
    # Nothing answers the customer's last message, which ends with ###STOP### or ###TRANSFER###.
    return Recording(str(row["task_id"]), next(filter(None, owners)), turns[:-1])
