"""The one table reader. Every format hands its rows to it, and it makes fixes of them."""
