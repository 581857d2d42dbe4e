"""Ask a model for an agent or a judge: with failover, and a step in the trace for each try."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from agents import ModelSettings
from openai.types.shared import Reasoning
from pydantic_core import to_jsonable_python

from agents_app.guardrails.masking import changed_json, mask
from agents_app.spec.team import ModelOptions

from . import providers
from .failover import with_failover
from .providers.base import Answer, ProviderError, Request, as_provider_error, safe_details
from .state import TurnState
from .values import UNFINISHED, Endpoint, ModelInput, Step

MAX_REPLY_CHARACTERS = 32_000


@dataclass(frozen=True)
class ModelChoice:
    provider: str
    model: str
    options: ModelOptions
    must_call_a_tool: bool = False


class Listener:
    """Takes in the answer of one try."""

    raw = ""

    def hear(self, piece: str) -> None:
        self.raw += piece

    def accept(self, answer: Answer) -> str:
        """Return a summary for the trace, or raise ProviderError to have the model asked again."""
        raise NotImplementedError

    def abandon(self) -> None:
        """The try has failed."""


L = TypeVar("L", bound=Listener)


async def ask_model(
    turn: TurnState, choice: ModelChoice, request: Request, new_listener: Callable[[], L], failed: set[str]
) -> L:
    """Return the listener that accepted an answer. Raises ProvidersFailed."""

    async def attempt(endpoint: Endpoint) -> L:
        # A fallback has its own model, which may refuse this one's settings.
        is_first_choice = endpoint is turn.context.endpoints[choice.provider]
        model = providers.model_name(endpoint, choice.model if is_first_choice else "")
        settings = _settings(choice.options if is_first_choice else ModelOptions(), choice.must_call_a_tool)
        listener = new_listener()
        await _try_once(turn, endpoint, model, request | {"model_settings": settings}, listener)
        return listener

    return await with_failover(attempt, turn.context.endpoints, choice.provider, failed)


async def _try_once(
    turn: TurnState, endpoint: Endpoint, model: str, request: Request, listener: Listener
) -> None:
    def hear(piece: str) -> None:
        listener.hear(piece)
        if len(listener.raw) > MAX_REPLY_CHARACTERS:
            raise ProviderError(f"the answer ran past {MAX_REPLY_CHARACTERS} characters")

    step = turn.start_step("model", model, endpoint.name)
    answer, shown = Answer(), _model_input(request) if turn.context.shows_model_input else None
    if shown:
        turn.emit(shown)
    try:
        answer = await providers.ask(endpoint, model, request, hear)
        _count_usage(step, answer, endpoint)
        step.end(listener.accept(answer), ok=True)
    except Exception as error:
        failure = as_provider_error(error)
        step.end(str(failure), ok=False)
        step.error = safe_details(failure, endpoint)
        listener.abandon()
        raise failure from None
    except asyncio.CancelledError:
        step.end(UNFINISHED, ok=False)
        raise
    finally:
        if shown:
            shown.response.update(_as_it_came(listener.raw, answer, partial(mask, spared=turn.spared)))


def _as_it_came(text: str, answer: Answer, hide: Callable[[str], str]) -> dict[str, Any]:
    calls = [
        {"name": hide(call.name), "arguments": changed_json(call.arguments, hide)} for call in answer.calls
    ]
    return {"text": hide(text), "calls": calls}


def _settings(options: ModelOptions, must_call_a_tool: bool) -> ModelSettings:
    return ModelSettings(
        temperature=options.temperature,
        top_p=options.top_p,
        max_tokens=options.max_tokens,
        reasoning=Reasoning(effort=options.reasoning_effort) if options.reasoning_effort else None,
        tool_choice="required" if must_call_a_tool else None,
    )


def _model_input(request: Request) -> ModelInput:
    def tool(name: str, description: str, parameters: Any) -> dict[str, Any]:
        return {"name": name, "description": description, "parameters": parameters}

    tools = [tool(each.name, each.description, each.params_json_schema) for each in request["tools"]]
    tools += [
        tool(each.tool_name, each.tool_description, each.input_json_schema) for each in request["handoffs"]
    ]
    settings = vars(request["model_settings"]).items()
    given = {
        name: to_jsonable_python(value, exclude_none=True) for name, value in settings if value is not None
    }
    return ModelInput(request["system_instructions"], list(request["input"]), tools, given)


def _count_usage(step: Step, answer: Answer, endpoint: Endpoint) -> None:
    price = answer.input_tokens * endpoint.input_price + answer.output_tokens * endpoint.output_price
    step.input_tokens, step.output_tokens = answer.input_tokens, answer.output_tokens
    step.cost = float(price / 10**6)
