"""REST for live fixes: sending them, following them, and the keys to send with."""
