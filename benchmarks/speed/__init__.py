"""Speed and memory, beside the peers where there are any."""
