"""Cross-fitting the candidates, and combining them by how well they did."""
