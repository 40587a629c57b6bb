"""The exceptions that kscale raises."""


class KscaleError(Exception):
    """The base of every error that kscale raises."""


class InputError(KscaleError):
    """Input that cannot be used. The message is one line that names the file, the object and the field."""


class OptionError(InputError):
    """An option that is unknown, or whose value is impossible."""

    def __init__(self, option: str, problem: str) -> None:
        super().__init__(option, problem)
        self.option = option
        self.problem = problem

    def __str__(self) -> str:
        return f"{self.option}: {self.problem}"


class EngineError(KscaleError):
    """A fault in kscale itself."""
