"""LangChain's messages, as `model_dump` gives them. The model's own carry usage."""

from cutline.diagnose.json_paths import Json, first, name_in, object_at
from cutline.diagnose.logs.counts import in_providers_names
from cutline.diagnose.logs.record import Format, Reading, Record, UnreadableError


class Reader(Format):
    """Prefers the provider's own usage, which has the tier, unless that leaves out the cache."""

    name = "LangChain messages"
    logs_halves = True

    def read(self, value: Json) -> Reading:
        """Read one message."""
        response = object_at(value, "response_metadata")
        own = object_at(response, "token_usage") or object_at(response, "usage")
        choices = own, object_at(value, "usage_metadata")
        usage = max(choices, key=lambda counts: ("cach" in str(counts), bool(counts)))
        model = name_in(response, ("model_name", "model", "model_id")) or value.get("model")
        if not usage and model and value.get("type") == "ai":
            raise UnreadableError("this reply has no token counts; for a stream, set stream_usage")
        if not usage:
            return None
        reply = {"id": value.get("id")} | response | {"usage": in_providers_names(usage)}
        time = first(value, ("timestamp", "time")) or response.get("created_at")
        record = Record(None, reply | {"model": model}, time)
        record.provider = name_in(response, ("model_provider",))
        record.label = name_in(value, ("pipeline", "label", "name"))
        record.session = name_in(value, ("thread_id", "session_id"))
        return record
