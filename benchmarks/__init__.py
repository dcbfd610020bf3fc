"""Speed, memory and accuracy, measured on real tracks. docs/figures.md has the figures."""
