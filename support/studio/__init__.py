"""The engine is imported where it is used: the Agents SDK would add seconds to every command's start."""
