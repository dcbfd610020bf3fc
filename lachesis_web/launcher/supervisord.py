"""Runs supervisor, which must outlive a full disk."""

from supervisor import loggers, supervisord

if __name__ == "__main__":
    # It would report a line that it could not log to the same disk, and die of that.
    loggers.Handler.handleError = lambda self: None
    supervisord.main()
