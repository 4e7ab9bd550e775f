"""Links that people have shared. Each must open for ever: add to this list, and never edit it."""

RELEASED = {
    "simulator/1/0000": {"turn": "2", "total": "4,342"},
    "simulator/1/timestamp/send=4/df3c": {"turn": "6", "total": "22,897", "ratio": "108%"},
    "simulator/1/select:history/earlier/restart/send=6/inspect:2/b793": {"total": "18,428"},
    "simulator/1/lifetime:long/revise/cache=2/wait/move:tools:1/later/earlier/restart/send=6/ab4b": {
        "total": "9,690"
    },
    "attention/1/word:5/mask/84fc": {"reused": "0", "recomputed": "6"},
    # 2,944 of each request's 3,200 tokens, in steps of 128.
    "bill/1/stable:3%2C000/turns:1/requests:1000/gap:1%20min/model:gpt-5.4/79fc": {
        "hit-rate": "92%"
    },
    "breakpoints/1/marks:document/size:document:2000/model:haiku/send:4/2611": {
        "matched": "3,000",
        "read": "0",
    },
    "diagnosis/1/example:pauses/0526": {},
}
