"""Chores that run on a timer, to mend what crashes, retries and deletions leave behind."""
