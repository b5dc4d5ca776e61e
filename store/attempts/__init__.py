"""Tries at a piece of work: the kinds of work, what each try owns, and what it leaves behind."""
