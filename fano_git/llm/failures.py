"""The ways in which a request to a model goes wrong."""

from fano_git.core.errors import FanoError


class ModelError(FanoError):
    """A request that gave no usable answer. Its work is left to be tried again."""


class NoSchemaSupport(ModelError):
    pass


class PoorReply(ModelError):
    """The server works, and this one reply is of no use. A job that can do without it goes on."""


class CutOff(PoorReply):
    pass


class WrongShape(PoorReply):
    def __init__(self, reply: str) -> None:
        super().__init__("the model's reply is not in the format that was asked for.")
        self.reply = reply
