"""Pure renderers of a finished or partial campaign."""
