"""Langfuse's observations: a downloaded trace, a table's export, or the API's list."""

from cutline.diagnose.json_paths import Json, first, list_at, name_in, object_at, opened
from cutline.diagnose.logs import times
from cutline.diagnose.logs.counts import translated
from cutline.diagnose.logs.record import OTHER, Parts, Reading, Record
from cutline.diagnose.logs.traces import Trace, is_a_response, traced_body


class Reader(Trace):
    """Only generations are calls."""

    name = "Langfuse export"
    fills_file = True

    def read(self, value: Json) -> Reading:
        """Read a trace, or one observation."""
        if "observations" in value:
            return Parts(list_at(value, "observations"))
        if not name_in(value, ("type",)).isupper():
            return OTHER
        record = _generation(value) if value["type"] == "GENERATION" else None
        parent = name_in(value, ("parentObservationId", "parent_observation_id"))
        return self.span(name_in(value, ("id",)), parent, record, value.get("input"))


def _generation(value: Json) -> Record:
    counts = object_at(value, "usageDetails") or object_at(value, "usage_details")
    # Langfuse takes cached tokens out of `input`. Its older versions left them in.
    usage = translated(counts or object_at(value, "usage"), cache_apart=True)
    response = object_at(value, "output")
    counted = {"usage": usage} if usage.get("prompt_tokens") else {}
    reply = response if is_a_response(response) else counted
    settings = object_at(value, "modelParameters") or object_at(value, "model_parameters")
    attributes = object_at(value, "metadata", "attributes")
    tools = attributes.get("gen_ai.tool.definitions") or opened(response.get("tools"))
    system = attributes.get("gen_ai.system_instructions")
    body = traced_body(value.get("input"), settings, system, tools)
    failed = value.get("level") == "ERROR" and not counted
    record = Record(body, reply, first(value, ("startTime", "start_time")), failed=failed)
    record.model = name_in(value, ("model", "providedModelName", "provided_model_name"))
    begun = first(value, ("completionStartTime", "completion_start_time", "endTime", "end_time"))
    record.latency_s = times.between_s(record.time, begun)
    record.label = name_in(value, ("promptName", "prompt_name", "traceName", "trace_name"))
    record.session = name_in(value, ("sessionId", "session_id"))
    return record
