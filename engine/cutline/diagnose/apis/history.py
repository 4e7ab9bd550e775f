"""Follows the conversations that a server holds, of which each request sends only its new turn."""

from dataclasses import replace
from typing import NamedTuple

from cutline.diagnose.apis.api import RESPONSE_IDS, Api
from cutline.diagnose.json_paths import Json, dig, name_in
from cutline.diagnose.model.blocks import MESSAGES, Block, total
from cutline.diagnose.model.request import NO_SECTION, Item, Request, Section


class History(NamedTuple):
    """A conversation that the server holds, and puts in front of a request's own messages."""

    request: Request
    """The request that it continues."""
    folded: Request
    """That request, with one block standing for all of its messages."""
    reply: Block


class Histories:
    """The requests of one log that a later one may continue."""

    def __init__(self) -> None:
        self._by_reply: dict[str, Request] = {}
        self._by_conversation: dict[str, Request] = {}
        self._by_model: dict[str, Request] = {}
        self._reply_tokens: dict[Request, int] = {}
        self._histories: dict[Request, History] = {}

    def before(self, body: Json, api: Api, model: str) -> History | None:
        """Return what the server puts in front of a body's messages, if the log has it."""
        earlier = None
        if previous := dig(body, *api.previous_reply):
            # With no response ids in the log, the likeliest is the model's latest request.
            guess = None if self._by_reply else self._by_model.get(model)
            earlier = self._by_reply.get(str(previous), guess)
        elif conversation := _conversation(body, api):
            earlier = self._by_conversation.get(conversation)
        if earlier is None:
            return None
        if earlier not in self._histories:
            self._histories[earlier] = _history_after(earlier, self._reply_tokens.get(earlier, 0))
        return self._histories[earlier]

    def note_request(self, request: Request, body: Json, api: Api | None, model: str) -> None:
        """Remember a request as the latest to its model, and in any conversation that it names."""
        self._by_model[model] = request
        if api and (conversation := _conversation(body, api)):
            self._by_conversation[conversation] = request

    def note_reply(self, request: Request, reply: Json, output_tokens: int) -> None:
        """Remember the response that a request got."""
        if not request.outline and (name := name_in(reply, RESPONSE_IDS)):
            self._by_reply[name] = request
            self._reply_tokens[request] = output_tokens


def _conversation(body: Json, api: Api) -> str:
    named = body.get(api.conversation)
    return str(dig(named, "id") or named or "")


def _history_after(request: Request, reply_tokens: int) -> History:
    """Describe what the server holds once it has answered a request.

    Nobody can edit that history, so one block stands for it, and a long conversation takes no
    more room for each turn than a short one.
    """
    tools, system, *_ = request.sections
    head = request.items[: tools.size + system.size]
    blocks = tuple(block for item in head for block in item.blocks)
    text = ("(history on the server)",)
    stand_in = Block(MESSAGES, "user", "text", text, request.tokens - total(blocks))
    end = len(blocks) + 1
    points = {
        min(point.position, end): point._replace(position=min(point.position, end))
        for point in request.breakpoints
    }
    folded = replace(
        request,
        parts=(([*head, Item((stand_in,))], len(head) + 1),),
        sections=(tools, system, NO_SECTION, Section(request.sections[3].steps, 1, bare=True)),
        blocks=(*blocks, stand_in),
        breakpoints=tuple(points.values()),
        continues=None,
        held=None,
    )
    reply = Block(MESSAGES, "assistant", "text", ("(stored reply)",), reply_tokens or 1)
    return History(request, folded, reply)
