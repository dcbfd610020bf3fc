"""Analyses, each declared once in `builtin`, and the machinery that plans and runs them."""
