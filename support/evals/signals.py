from django.dispatch import Signal

run_finished = Signal()
"""Sent once with `run`, after the commit that finished or cancelled it."""
