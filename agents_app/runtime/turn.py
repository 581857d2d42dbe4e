"""The engine's one door."""

import asyncio
import logging
from collections.abc import AsyncGenerator

from agents import MaxTurnsExceeded, Runner

from agents_app.spec.team import TeamSpec

from .build import RUN_CONFIG, build_agents
from .failover import ProvidersFailed
from .screening import screen_new_messages
from .state import Halt, TurnState, current_turn
from .tools import Handlers, StopTurn
from .values import Context, Discard, Escalation, Outcome, Output, Transcript

logger = logging.getLogger(__name__)

MAX_MODEL_CALLS = 12
MAX_TURN_SECONDS = 300


async def run_turn(
    spec: TeamSpec, owner: str, transcript: Transcript, context: Context, tools: Handlers
) -> AsyncGenerator[Output, None]:
    """Answer the transcript's unanswered messages, starting with the agent `owner`.

    Yields deltas, new entries and trace steps as they happen, then one Outcome. A failure is an Outcome
    too. Closing the generator stops the agents, and a tool's StopTurn is raised from it.
    """
    turn = TurnState(spec, owner, transcript, context, tools)
    work = asyncio.create_task(_work(turn, transcript.screened_through))
    try:
        while (output := await turn.outputs.get()) is not None:
            yield output
            turn.outputs.task_done()
        await work
        yield Outcome(turn.facts, turn.escalation)
    finally:
        work.cancel()
        await asyncio.gather(work, return_exceptions=True)


async def _work(turn: TurnState, screened_through: int) -> None:
    current_turn.set(turn)
    try:
        async with asyncio.timeout(MAX_TURN_SECONDS):
            screen_new_messages(turn, screened_through)
            await _run_agents(turn)
    except StopTurn:
        raise
    except Exception as error:
        turn.emit(Discard())
        turn.escalate(Escalation(_explain(error), is_failure=True))
    finally:
        turn.outputs.put_nowait(None)


async def _run_agents(turn: TurnState) -> None:
    while not turn.escalation and (waiting := turn.unanswered()):
        if turn.agent.provider not in turn.context.endpoints:
            turn.escalate(Escalation("No language model is connected. Add a provider in the admin."))
            return
        agent = build_agents(turn.spec)[turn.agent.slug]
        turn.stop = None
        try:
            await Runner.run(agent, turn.model_input(), max_turns=MAX_MODEL_CALLS, run_config=RUN_CONFIG)
        except Halt:
            if turn.unanswered() != waiting:
                continue  # An agent's own rule blocked a message at the handoff; others may remain.
        except MaxTurnsExceeded:
            if isinstance(turn.stop, StopTurn):
                raise turn.stop from None
            if not turn.escalation:
                raise
        return


def _explain(error: Exception) -> str:
    match error:
        case ProvidersFailed():
            logger.warning("No provider answered: %s", error)
            return f"The model gave no answer: {error}"
        case MaxTurnsExceeded():
            return f"The agents made {MAX_MODEL_CALLS} model calls without answering."
        case TimeoutError():
            return f"The agents took more than {MAX_TURN_SECONDS} seconds."
    logger.error("A turn failed", exc_info=error)
    return "The turn failed with an internal error. The server's log has the details."
