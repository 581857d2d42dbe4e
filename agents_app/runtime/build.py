"""Turn a spec into the SDK's agents, tools and handoffs, once for each release."""

from collections.abc import Awaitable, Callable
from copy import copy
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

from agents import (
    Agent,
    FunctionTool,
    Handoff,
    HandoffInputData,
    RunConfig,
    Tool,
    ToolErrorFormatterArgs,
    ToolExecutionConfig,
    handoff,
    set_trace_processors,
)

from agents_app.spec.conditions import holds
from agents_app.spec.edges import ConsultSpec, HandoffSpec
from agents_app.spec.output import schema_of
from agents_app.spec.references import SEND_REPLY
from agents_app.spec.team import AgentSpec, TeamSpec

from .consulting import Question, consult
from .handoffs import arguments_of, hand_off
from .model_call import TurnModel
from .prompts import agent_instructions
from .replies import send_structured_reply
from .state import TurnState, current_turn
from .tool_calls import call_tool, reject_call, set_context
from .tools import CONTEXT_SETTER, TOOLS, ToolSpec

set_trace_processors([])  # The SDK's own would send traces, with their content, to OpenAI.

BuiltIn = Callable[[TurnState, Any], Awaitable[dict[str, Any]]]


def _explain_unknown_tool(failure: ToolErrorFormatterArgs[Any]) -> str | None:
    if failure.kind != "tool_not_found":
        return None
    message = "There is no such tool. Use one of those you were given, or answer in words."
    return reject_call(current_turn.get(), failure.tool_name, "unknown_tool", message)


RUN_CONFIG = RunConfig(
    tracing_disabled=True,
    tool_not_found_behavior="return_error_to_model",
    tool_name_collision_policy="error",
    tool_error_formatter=_explain_unknown_tool,
    # Keeps the transcript in order, and lets a consulted agent borrow the turn.
    tool_execution=ToolExecutionConfig(max_function_tool_concurrency=1),
)


@lru_cache(maxsize=32)
def build_agents(spec: TeamSpec, own_tools: tuple[ToolSpec, ...]) -> dict[str, Agent[Any]]:
    known = {tool.name: tool for tool in own_tools} | TOOLS
    # As they are when consulted: without handoffs or consultations of their own, so nothing can loop.
    advisers: dict[str, Agent[Any]] = {
        agent.slug: Agent(
            name=agent.slug, instructions=_instructions, model=TurnModel(), tools=_tools(agent, spec, known)
        )
        for agent in spec.agents
    }
    agents = {
        slug: adviser.clone(
            tools=[
                *adviser.tools,
                *(_consultation(edge, advisers[edge.agent]) for edge in spec.agent(slug).consults),
            ]
        )
        for slug, adviser in advisers.items()
    }
    for agent in spec.agents:
        agents[agent.slug].handoffs = [_handoff(edge, spec, agents[edge.to]) for edge in agent.handoffs]
    return agents


def for_one_run(agent: Agent[Any]) -> Agent[Any]:
    """At each step, the SDK compares an agent's tools with those of every other run that shares it."""
    return copy(agent)


def _instructions(_context: Any, agent: Agent[Any]) -> str:
    turn = current_turn.get()
    return agent_instructions(
        turn.spec, turn.spec.agent(agent.name), turn.values, turn.hide, consulted=bool(turn.consultation)
    )


def _tools(agent: AgentSpec, spec: TeamSpec, known: dict[str, ToolSpec]) -> list[Tool]:
    given = [name for name in agent.tools if name in known]
    names = dict.fromkeys([*given, *(other for name in given for other in known[name].comes_with)])
    tools: list[Tool] = [
        _context_setter(spec) if known[name] is CONTEXT_SETTER else _tool(known[name]) for name in names
    ]
    return [*tools, _structured_reply(agent)] if agent.output_schema else tools


def _tool(tool: ToolSpec, built_in: BuiltIn | None = None) -> FunctionTool:
    async def invoke(_context: Any, arguments: str) -> str:
        turn = current_turn.get()
        return await call_tool(turn, tool, arguments, built_in and partial(built_in, turn))

    schema = tool.arguments.model_json_schema()
    return FunctionTool(tool.name, tool.description, schema, invoke, strict_json_schema=tool.is_strict)


def _context_setter(spec: TeamSpec) -> FunctionTool:
    fields = [field for field in spec.context if "model" in field.set_by]
    lines = [f"- {field.name}: {field.description} ({field.expects})" for field in fields]
    description = "\n".join([f"{CONTEXT_SETTER.description} The fields:", *lines])
    tool = _tool(replace(CONTEXT_SETTER, description=description), set_context)
    tool.params_json_schema["properties"]["field"]["enum"] = [field.name for field in fields]
    return tool


def _consultation(edge: ConsultSpec, adviser: Agent[Any]) -> FunctionTool:
    tool = ToolSpec(edge.tool_name, edge.description, Question)
    return _tool(tool, lambda turn, question: consult(turn, for_one_run(adviser), RUN_CONFIG, question))


def _structured_reply(agent: AgentSpec) -> FunctionTool:
    """A tool and not a response format, which DeepSeek refuses and many servers cannot mix with tools."""

    async def invoke(_context: Any, arguments: str) -> str:
        return await send_structured_reply(current_turn.get(), arguments)

    description = "Send your reply. It is worded from these fields, and ends your turn."
    return FunctionTool(
        SEND_REPLY, description, schema_of(agent.output_schema), invoke, strict_json_schema=False
    )


def _handoff(edge: HandoffSpec, spec: TeamSpec, agent: Agent[Any]) -> Handoff[Any, Any]:
    arguments = arguments_of(edge, spec)

    async def on_handoff(_context: Any, filled: Any) -> None:
        if not (turn := current_turn.get()).stop:
            await hand_off(turn, edge, filled.model_dump(by_alias=True))

    def is_enabled(_context: Any, _agent: Agent[Any]) -> bool:
        return holds(edge.when, current_turn.get().values)

    def explain_failure(_context: Any, _error: Exception) -> str:
        keys = (
            f"{field.alias or name}: {field.description}" for name, field in arguments.model_fields.items()
        )
        message = f"Give a JSON object of strings with these keys. {' '.join(keys)}"
        return reject_call(current_turn.get(), edge.tool_name, "invalid_arguments", message)

    made = handoff(
        agent,
        tool_name_override=edge.tool_name,
        tool_description_override=edge.description,
        input_type=arguments,
        on_handoff=on_handoff,
        is_enabled=is_enabled if edge.when else True,
        input_filter=_derived_history,
        failure_error_function=explain_failure,
    )
    invoke = made.on_invoke_handoff

    async def invoke_for_this_run(context: Any, filled: str) -> Agent[Any]:
        return for_one_run(await invoke(context, filled))

    made.on_invoke_handoff = invoke_for_this_run
    return made


def _derived_history(data: HandoffInputData) -> HandoffInputData:
    history = tuple(current_turn.get().model_input())
    return data.clone(input_history=history, pre_handoff_items=(), input_items=())
