"""Speed, memory and accuracy, measured on real tracks. docs/benchmarks.md has the figures."""
