"""The stored samples of phones' sensors."""
