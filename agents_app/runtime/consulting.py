"""A supervisor asks another agent as a tool, and keeps the conversation."""

from contextlib import suppress
from typing import Any

from agents import Agent, MaxTurnsExceeded, RunConfig, Runner
from pydantic import BaseModel, Field

from .failover import ProvidersFailed
from .screening import admits, admits_question
from .state import Answered, Consultation, Halt, TurnState
from .tools import ANSWER

MAX_CONSULTATIONS = 8
MAX_MODEL_CALLS = 6

_NO_ANSWER = {"error": "no_answer", "message": "The colleague gave no answer. Do not guess it."}
_ENOUGH = {"error": "too_many", "message": "Ask no more colleagues. Answer with what you have."}


class Question(BaseModel):
    question: str = Field(
        description="What you need, with every detail word for word. The colleague sees nothing else."
    )


async def consult(turn: TurnState, adviser: Agent[Any], config: RunConfig, asked: Question) -> dict[str, Any]:
    turn.consultations += 1
    if turn.consultations > MAX_CONSULTATIONS:
        return _ENOUGH
    supervisor, consulted = turn.agent, turn.spec.agent(adviser.name)
    if not await admits(turn, consulted, turn.unanswered()):
        return _NO_ANSWER
    consultation = Consultation()
    turn.agent, turn.consultation = consulted, consultation
    try:
        with suppress(Halt, MaxTurnsExceeded, ProvidersFailed):
            if await admits_question(turn, asked.question):
                question: Any = [{"role": "user", "content": turn.hide(asked.question)}]
                await Runner.run(adviser, question, max_turns=MAX_MODEL_CALLS, run_config=config)
    finally:
        turn.agent, turn.consultation = supervisor, None
    if isinstance(turn.stop, Answered):
        turn.stop = None
    result: dict[str, Any] = {ANSWER: consultation.answer} if consultation.answer else _NO_ANSWER
    return result | {"already_done": consultation.done} if consultation.done else result
