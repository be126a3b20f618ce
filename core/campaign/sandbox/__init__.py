"""Private copies of a project, and the edits that select a mutant in one."""
