"""Amazon Bedrock's model invocation logs, from S3 or CloudWatch, with or without bodies."""

from cutline.diagnose.json_paths import Json, name_in, object_at
from cutline.diagnose.logs.bodies import add_body, add_reply
from cutline.diagnose.logs.record import OTHER, Format, Reading, Record, UnreadableError

_COUNTS = ("inputTokenCount", "cacheReadInputTokenCount", "cacheWriteInputTokenCount")


class Reader(Format):
    """Takes usage from the response where that was logged, since it tells the lifetimes apart."""

    name = "Bedrock invocation log"

    def read(self, value: Json) -> Reading:
        """Read one invocation."""
        if value["schemaType"] != "ModelInvocationLog":
            return OTHER
        model = name_in(value, ("modelId",))
        if "embed" in model or value.get("operation") == "CountTokens":
            return None
        sent, received = object_at(value, "input"), object_at(value, "output")
        record = Record(None, {}, value.get("timestamp"), model=model, provider="bedrock")
        add_reply(record, received.get("outputBodyJson"))
        counts = {name: sent[name] for name in _COUNTS if name in sent}
        if counts and "usage" not in record.reply:
            record.reply["usage"] = counts | {"outputTokenCount": received.get("outputTokenCount")}
        add_body(record, sent.get("inputBodyJson"))
        if record.body:
            record.body = record.body | {"modelId": model}
        elif sent.get("inputBodyS3Path"):
            record.caveat = "this request was delivered to S3 apart, so only its usage is read"
        record.failed |= bool(value.get("errorCode"))
        record.key = name_in(value, ("requestId",))
        record.label = name_in(object_at(value, "requestMetadata"), ("pipeline", "label"))
        if not (record.body or record.failed or "usage" in record.reply):
            raise UnreadableError("this invocation has neither a request nor token counts")
        return record
