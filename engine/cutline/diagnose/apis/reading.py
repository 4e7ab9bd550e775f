"""Turns what was sent and answered into a request, a model and usage, whatever the API."""

from collections.abc import Iterable
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache
from typing import Any

from cutline.billing import Price, Usage, bill
from cutline.catalog import Catalog
from cutline.diagnose.apis import APIS
from cutline.diagnose.apis.api import Api, table
from cutline.diagnose.apis.body import BodyReader, under_rules
from cutline.diagnose.apis.forms import Form, form_of
from cutline.diagnose.apis.history import Histories
from cutline.diagnose.apis.models import Clues, ModelFinder, Offer
from cutline.diagnose.apis.terms import CACHE_FIELDS
from cutline.diagnose.apis.usage import Reported, is_a_stub, read_usage, stated_cost_usd
from cutline.diagnose.json_paths import Json, dig, name_in
from cutline.diagnose.model.call import Call, HostedModel, Logged
from cutline.diagnose.model.request import Request
from cutline.values import frozen

_TIER_FIELDS = ("speed", "service_tier", "serviceTier", "trafficType", "inference_geo")
_CLUE_FIELDS = frozenset({*_TIER_FIELDS, "batch", "anthropic_version"})
_OWN_STEPS = ("message", "fallback_message", "")
_BY_NAME: dict[str, Api] = {api.name: api for api in APIS}
_MOST_FORMS = 10_000


@frozen
class Exchange:
    """What a log holds of one call, in the provider's own terms."""

    body: Json | None
    reply: Json
    """The response's top-level fields, merged over a stream's events. Its usage is at `usage`."""
    url: str = ""
    """With no query and no credentials."""
    model: str = ""
    """The name that the log gives outside the body and the response."""
    provider: str = ""
    """A gateway's or a tracer's name for the provider."""
    time_s: float | None = None
    logged: Logged = (0, "", 0, None, None, "", "", False)


class ApiReader:
    """Reads the exchanges of one log, in the order in which they were logged."""

    def __init__(self, catalog: Catalog) -> None:
        self._bodies, self._models = BodyReader(), ModelFinder(catalog)
        self._option_names = sorted({*CACHE_FIELDS, *catalog.option_names()})
        self._forms: dict[tuple[str, ...], Form] = {}
        self._histories = Histories()
        self._latest: tuple[Exchange, Offer] | None = None

    def request(self, exchange: Exchange) -> Request:
        """Read the body of an exchange that has one."""
        body = exchange.body or {}
        form = self._forms.get(key := (exchange.url, *body))
        if form is None:
            form = form_of(key[1:], exchange.url, self._option_names)
            if len(self._forms) < _MOST_FORMS:
                self._forms[key] = form
        offer = self._offer(exchange, form.api.name)
        self._latest = exchange, offer
        if outline := self._bodies.outline(body, form, offer.rules):
            return outline
        api = form.api.name if form.certain else _likely_api(body, form.api, offer)
        history = self._histories.before(body, form.history, offer.name) if form.history else None
        request = self._bodies.read(body, form, offer.rules, api, history, offer.strips_attribution)
        self._histories.note_request(request, body, form.history, offer.name)
        return request

    def answer(self, exchange: Exchange, request: Request | None) -> Call:
        """Read the response, to complete a call. One logged after its request has no body."""
        reply, problem = exchange.reply, ""
        try:
            reported = read_usage(reply["usage"]) if "usage" in reply else None
        except ValueError as error:
            reported, problem = None, f"{error}, so its usage is left out"
        if self._latest and self._latest[0] is exchange:
            offer = self._latest[1]
        else:
            api = (request and request.api) or (reported.api.name if reported else "")
            offer = self._offer(exchange, api)
        model = offer.at(exchange.time_s)
        if request and request.rules:
            if model.rules.when_marked and (request.markers or "cache_control" in request.options):
                model = self._models.when_marked(model)
            if request.rules is not model.rules:
                request = under_rules(request, model.rules)
        if not reply:
            return Call(*exchange.logged, model, request, offer.host)
        if request:
            self._histories.note_reply(request, reply, reported.usage.output if reported else 0)
        host = (name_in(reply, ("provider",)) if "provider" in reply else "") or offer.host
        if reported is None or not reported.usage.input:
            return Call(*exchange.logged, model, request, host, problem=problem)
        return self._counted(model, request, host, exchange, offer, reported)

    def _counted(
        self,
        model: HostedModel,
        request: Request | None,
        host: str,
        exchange: Exchange,
        offer: Offer,
        reported: Reported,
    ) -> Call:
        """Answer for a call that has usage."""
        reply, usage, steps = exchange.reply, reported.usage, reported.steps
        edited = "context_management" in reply and bool(
            dig(reply["context_management"], "applied_edits")
        )
        prompts: tuple[Usage, ...] = ()
        if steps:
            edited |= any(step.kind == "compaction" for step in steps)
            prompts = tuple(step.usage for step in steps if step.kind in _OWN_STEPS)
        if request and not edited and is_a_stub(usage, request):
            sizes = f"{usage.input:,} input tokens for a body of about {request.tokens:,}"
            problem = f"it reports {sizes}, so its usage is left out"
            return Call(*exchange.logged, model, request, host, problem=problem)
        if steps:
            cost_usd = self._cost_of_steps(reported, model, offer.clues, exchange.time_s)
        else:
            cost_usd = bill(usage, model.price).total if model.price else None
        if stated_usd := stated_cost_usd(reply, reply["usage"]):
            model, cost_usd = _discounted(model, stated_usd, cost_usd), stated_usd
        reason = ""
        if "diagnostics" in reply or "prompt_cache_diagnostics" in reply:
            said = dig(reply, "diagnostics", "cache_miss_reason", "type")
            reason = str(said or dig(reply, "prompt_cache_diagnostics", "reason") or "")
        counts = usage, reported.has_cache_counts, cost_usd, reason, prompts, edited
        return Call(*exchange.logged, model, request, host, *counts)

    def _offer(self, exchange: Exchange, api: str) -> Offer:
        body, reply, url = exchange.body or {}, exchange.reply, exchange.url
        asked = body.get("model") or body.get("modelId") or exchange.model
        answered = version = ""
        tiers: tuple[str, ...] = ()
        fields: Iterable[str] = body
        if reply:
            answered = name_in(reply, ("model", "modelId", "modelVersion", "model_version"))
            version = str(reply.get("system_fingerprint") or "")
            fields = (*body, *reply, *table(reply, "usage"))
        if not _CLUE_FIELDS.isdisjoint(fields):
            version, tiers = str(body.get("anthropic_version") or version), _tiers(body, reply)
        return self._models.offer(str(asked), answered, url, exchange.provider, api, version, tiers)

    def _cost_of_steps(
        self, reported: Reported, model: HostedModel, clues: Clues, time_s: float | None
    ) -> Decimal | None:
        """Bill each step as the prompt that it is, at its own model's rates."""
        cost_usd = Decimal(0)
        for step in reported.steps:
            other = step.model and self._models.offer(
                *clues._replace(asked=step.model, answered="")
            )
            price = other.at(time_s).price if other else model.price
            if price is None:
                return None
            cost_usd += bill(step.usage, price).total
        return cost_usd


def _tiers(body: Json, reply: Json) -> tuple[str, ...]:
    """List the tiers that a call names. What the response says beats what the request asked."""
    places = (body, reply, table(reply, "usage"))
    said = {name: one[name] for one in places for name in _TIER_FIELDS if one.get(name)}
    return (*map(_tier, said.values()), *(("batch",) if reply.get("batch") else ()))


def _tier(value: Any) -> str:
    """Read `flex`, Bedrock's `{"type": "flex"}` or Google Cloud's `ON_DEMAND_FLEX`."""
    return str(dig(value, "type") or value).lower().removeprefix("on_demand_")


def _likely_api(body: Json, api: Api, offer: Offer) -> str:
    """Choose, for a body that several APIs would take, the one that its model's maker has."""
    usual = _BY_NAME.get(offer.rules.api, api)
    if usual.messages != api.messages or "/" in offer.name:  # A gateway names the maker too.
        return api.name
    messages = body.get(api.messages[0])
    opening = messages[0] if isinstance(messages, list) and messages else None
    return api.name if dig(opening, "role") in ("system", "developer") else usual.name


def _discounted(model: HostedModel, stated_usd: Decimal, listed_usd: Decimal | None) -> HostedModel:
    """Lower the rates where a call cost less than they say, so that no loss exceeds the bill.

    A higher cost may hold fees for searches and the like, so it does not raise them.
    """
    if model.price is None or not listed_usd or stated_usd >= listed_usd:
        return model
    return replace(
        model, price=_at_percent(model.price, max(round(100 * stated_usd / listed_usd), 1))
    )


@lru_cache(maxsize=1024)
def _at_percent(price: Price, percent: int) -> Price:
    return price.times(Decimal(percent) / 100)
