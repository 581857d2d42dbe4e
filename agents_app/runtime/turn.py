"""The engine's one door."""

import asyncio
import logging
from collections.abc import AsyncGenerator

from agents import MaxTurnsExceeded, Runner

from agents_app.spec.team import TeamSpec
from agents_app.wording import gettext_noop

from .build import RUN_CONFIG, build_agents, for_one_run
from .failover import ProvidersFailed
from .handoffs import follow_routes
from .replies import flag_empty_transfer
from .screening import screen_new_messages
from .state import Answered, Halt, TurnState, current_turn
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
    work = asyncio.create_task(_work(turn))
    try:
        while (output := await turn.outputs.get()) is not None:
            yield output
            turn.outputs.task_done()
        await work
        yield Outcome(turn.escalation)
    finally:
        work.cancel()
        await asyncio.gather(work, return_exceptions=True)


async def _work(turn: TurnState) -> None:
    current_turn.set(turn)
    try:
        async with asyncio.timeout(MAX_TURN_SECONDS):
            await screen_new_messages(turn)
            first_new = len(turn.entries)
            await _run_agents(turn)
            flag_empty_transfer(turn, first_new)
    except StopTurn:
        raise
    except Exception as error:
        turn.emit(Discard())
        turn.escalate(Escalation(_explain(turn, error), is_failure=True))
    finally:
        turn.outputs.put_nowait(None)


async def _run_agents(turn: TurnState) -> None:
    while not turn.escalation and (waiting := turn.unanswered()):
        turn.stop = None
        try:
            if not turn.arrivals:
                await follow_routes(turn)
            if not turn.stop and turn.agent.provider not in turn.context.endpoints:
                turn.escalate(
                    Escalation(gettext_noop("No language model is connected. Add a provider in the admin."))
                )
            # With `stop` set, the run ends before its first model call.
            agent = build_agents(turn.spec, tuple(turn.context.tools.values()))[turn.agent.slug]
            await Runner.run(
                for_one_run(agent), turn.model_input(), max_turns=_call_limit(turn), run_config=RUN_CONFIG
            )
        except Answered:
            pass
        except Halt:
            if turn.unanswered() != waiting:
                continue  # An agent's own rule blocked a message at the handoff; others may remain.
        except MaxTurnsExceeded:
            if isinstance(turn.stop, StopTurn):
                raise turn.stop from None
            if not turn.stop:
                raise
        return


def _call_limit(turn: TurnState) -> int:
    """A long pipeline is no loop, so each of its stages brings a call of its own."""
    return MAX_MODEL_CALLS + sum(agent.must_hand_off for agent in turn.spec.agents)


def _explain(turn: TurnState, error: Exception) -> str:
    match error:
        case ProvidersFailed():
            logger.warning("No provider answered: %s", error)
            return gettext_noop("The model gave no answer: %(cause)s") % {"cause": error}
        case MaxTurnsExceeded():
            return gettext_noop("The agents made %(count)s model calls without answering.") % {
                "count": _call_limit(turn)
            }
        case TimeoutError():
            return gettext_noop("The agents took more than %(count)s seconds.") % {"count": MAX_TURN_SECONDS}
    logger.error("A turn failed", exc_info=error)
    return gettext_noop("The turn failed with an internal error. The server's log has the details.")
