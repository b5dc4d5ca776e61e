"""What only a GPU needs: torch forms of the heavy array functions, and ways to fit its memory."""
