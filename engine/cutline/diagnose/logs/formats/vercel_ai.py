"""The Vercel AI SDK's steps, and the results that hold them."""

from cutline.diagnose.json_paths import Json, first, list_at, name_in, object_at
from cutline.diagnose.logs.bodies import add_body
from cutline.diagnose.logs.counts import translated
from cutline.diagnose.logs.record import Format, Parts, Reading, Record, UnreadableError


class Reader(Format):
    """Each step is a call. A result's own usage is their sum, or repeats the last."""

    name = "Vercel AI SDK steps"
    logs_halves = True

    def read(self, value: Json) -> Reading:
        """Read a result, or one step."""
        label = name_in(value, ("pipeline", "label", "functionId"))
        if steps := list_at(value, "steps"):
            return Parts(steps, label=label)
        response = object_at(value, "response")
        reply = object_at(response, "body") | {
            "id": response.get("id"),
            "model": response.get("modelId"),
            "usage": _usage(value),
        }
        record = Record(None, reply, first(value, ("timestamp",)) or response.get("timestamp"))
        add_body(record, value.get("request"))
        record.label, record.failed = label, value.get("finishReason") == "error"
        if not (record.body or reply["usage"] or record.failed):
            raise UnreadableError("this step has neither its request nor its usage")
        return record


def _usage(step: Json) -> Json:
    usage, extra = object_at(step, "usage"), object_at(step, "providerMetadata")
    own = object_at(usage, "raw") or object_at(extra, "anthropic", "usage")
    if own or "inputTokenDetails" in usage:
        return own or translated(usage)
    # Before version 6, Claude's input left out the cache, whose counts were the provider's affair.
    claude = object_at(extra, "anthropic") | object_at(extra, "bedrock", "usage")
    counts = usage | claude | object_at(extra, "openai") | ({"totalTokens": None} if claude else {})
    return translated(counts, cache_apart=bool(claude))
