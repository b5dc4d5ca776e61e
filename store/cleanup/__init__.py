"""Removes what crashes, retries and deletions leave behind."""
