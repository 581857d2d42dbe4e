"""Turn a spec into the SDK's agents, tools and handoffs, once for each release."""

from functools import lru_cache
from typing import Any

from agents import (
    Agent,
    FunctionTool,
    Handoff,
    HandoffInputData,
    RunConfig,
    ToolErrorFormatterArgs,
    ToolExecutionConfig,
    handoff,
    set_trace_processors,
)

from agents_app.spec.team import AgentSpec, HandoffSpec, TeamSpec

from .history import DESK_HEADING
from .model_call import TurnModel
from .screening import admits_handoff
from .state import Halt, current_turn
from .tool_calls import call_tool, reject_call
from .tools import TOOLS, Briefing, ToolSpec
from .values import Escalation, Kind, now

MAX_HANDOFFS = 4

set_trace_processors([])  # The SDK's own would send traces, with their content, to OpenAI.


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
    tool_execution=ToolExecutionConfig(max_function_tool_concurrency=1),  # Keeps the transcript in order.
)


@lru_cache(maxsize=32)
def build_agents(spec: TeamSpec) -> dict[str, Agent[Any]]:
    agents: dict[str, Agent[Any]] = {
        agent.slug: Agent(
            name=agent.slug,
            instructions=_instructions,
            model=TurnModel(),
            tools=[_tool(TOOLS[name]) for name in agent.tools],
        )
        for agent in spec.agents
    }
    for agent in spec.agents:
        agents[agent.slug].handoffs = [
            _handoff(edge, spec.agent(edge.to), agents[edge.to]) for edge in agent.handoffs
        ]
    return agents


def _instructions(_context: Any, agent: Agent[Any]) -> str:
    turn = current_turn.get()
    facts = "".join(f"\nLatest {name} in this conversation: {value}" for name, value in turn.facts.items())
    # What changes comes last, so that providers can cache the rest.
    desk = f"{DESK_HEADING}\nToday is {now():%A %Y-%m-%d} (UTC).{facts}"
    return "\n\n".join(filter(None, (turn.spec.instructions, turn.spec.agent(agent.name).instructions, desk)))


def _tool(tool: ToolSpec) -> FunctionTool:
    async def invoke(_context: Any, arguments: str) -> str:
        return await call_tool(current_turn.get(), tool, arguments)

    return FunctionTool(tool.name, tool.description, tool.arguments.model_json_schema(), invoke)


def _handoff(edge: HandoffSpec, target: AgentSpec, agent: Agent[Any]) -> Handoff[Any, Any]:
    def on_handoff(_context: Any, briefing: Briefing) -> None:
        turn = current_turn.get()
        if turn.stop:
            return
        if turn.handoffs == MAX_HANDOFFS:
            turn.escalate(Escalation("The agents kept handing off without answering.", is_failure=True))
        elif not admits_handoff(turn, target):
            turn.stop = Halt()
        else:
            turn.record(Kind.HANDOFF, to=target.slug, to_name=target.name, briefing=briefing.model_dump())
            turn.handoffs += 1
            turn.agent = target

    def explain_failure(_context: Any, _error: Exception) -> str:
        message = f"Give a JSON object of strings with the keys {', '.join(Briefing.model_fields)}."
        return reject_call(current_turn.get(), edge.tool_name, "invalid_arguments", message)

    return handoff(
        agent,
        tool_name_override=edge.tool_name,
        tool_description_override=edge.description,
        input_type=Briefing,
        on_handoff=on_handoff,
        input_filter=_derived_history,
        failure_error_function=explain_failure,
    )


def _derived_history(data: HandoffInputData) -> HandoffInputData:
    history = tuple(current_turn.get().model_input())
    return data.clone(input_history=history, pre_handoff_items=(), input_items=())
