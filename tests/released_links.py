"""Links that people have shared. Each must open for ever: add to this list, and never edit it."""

RELEASED = {
    "simulator/1/0000": {"turn": "2", "total": "4,342"},
    "simulator/1/timestamp/send=4/df3c": {"turn": "6", "total": "22,897", "ratio": "108%"},
    "simulator/1/select:history/earlier/restart/send=6/inspect:2/b793": {"total": "18,428"},
    "simulator/1/lifetime:long/revise/cache=2/wait/move:tools:1/later/earlier/restart/send=6/ab4b": {
        "total": "9,690"
    },
}
