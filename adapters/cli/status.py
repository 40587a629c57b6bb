"""Exit statuses."""

from enum import IntEnum


class Status(IntEnum):
    ANSWERED = 0
    FAILED = 1
    BAD_INPUT = 2
    CONDITION_HOLDS = 3
    # What a shell reports for SIGINT and SIGPIPE.
    INTERRUPTED = 130
    PIPE_CLOSED = 141
