"""Calls the receivers of webhooks, apart from the slots that train."""
