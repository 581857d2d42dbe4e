"""Ask the default provider whether a chat meets a case's rubric."""

import asyncio

from agents_app.runtime.asking import ModelChoice, ask_model
from agents_app.runtime.checks import MAX_JUDGE_SECONDS, YesOrNo
from agents_app.runtime.history import to_json
from agents_app.runtime.prompts import judge_instructions
from agents_app.runtime.providers.base import lone_request
from agents_app.runtime.state import TurnState
from agents_app.runtime.values import Context, Kind, Step, Transcript
from agents_app.spec.team import ModelOptions, TeamSpec

from .checks import Check
from .observed import Observed


async def judge(rubric: str, seen: Observed, spec: TeamSpec, context: Context, steps: list[Step]) -> Check:
    """Adds its calls to `steps`, also when it raises ProvidersFailed or TimeoutError."""
    chat = [
        {"tool": entry.data["tool"], "result": entry.data["result"]}
        if entry.kind == Kind.TOOL
        else {entry.kind: entry.text}
        for entry in seen.entries
        if entry.kind in (Kind.CUSTOMER, Kind.AGENT, Kind.TOOL, Kind.ESCALATION)
    ]
    question = f"Do the agent's replies in this chat meet all of this rubric?\n{rubric}"
    request = lone_request(judge_instructions(question), to_json({"what": "a support chat", "text": chat}))
    turn = TurnState(spec, "", Transcript(()), context, {})
    turn.agent = turn.agent.model_copy(update={"name": "Judge"})
    try:
        async with asyncio.timeout(MAX_JUDGE_SECONDS):
            verdict = await ask_model(turn, ModelChoice("", "", ModelOptions()), request, YesOrNo, set())
    finally:
        outputs = [turn.outputs.get_nowait() for _ in range(turn.outputs.qsize())]
        steps += [output for output in outputs if isinstance(output, Step)]
    return Check("answers", "rubric", verdict.is_yes, rubric, verdict.reason)
