"""Audits: uniform samples of a job's surest labels, people's answers, and what those prove."""
