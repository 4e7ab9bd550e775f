"""Every tuned number that decides a link, a miss or the verdict, with its reason.

`tests/engine/diagnose/test_thresholds.py` holds a log on each side of each one, and
`bench/thresholds.py` shows that halving or doubling any of them fails a test. The limits of
the search for a plan, which change no verdict, stand beside that search in `plan/`.
"""

# What is material

NOISE_TOKENS = 32
"""Two estimates closer than this are taken as equal. It is about a sentence."""

SMALL_TOKENS = 128
"""A loss under this is within the error of an estimate, or one step of a provider's rounding."""

WORTH_CACHING_TOKENS = 256
"""Reading less than this saves too little to act on, even from a cache that has no minimum."""

LONGEST_REMINDER_TOKENS = 1024
"""Fixed text after a question may be there on purpose. More than this is worth moving anyway."""

FAR_UNDER_MINIMUM = 1 / 3
"""Repeated text under this share of the minimum gets advice. Nobody should have to treble a
prompt to pass a check."""

MOST = 0.5
"""The share that counts as "most of": of a history replayed, a loss confirmed, a text repeated."""

PASTED_REQUESTS = 3
"""Someone who gives no more requests than this wants to know how they differ, however short."""

TINY_TOKENS = 100
"""A shorter request is compared with nothing, unless it was pasted."""

# Estimates

ESTIMATE_ERROR = 1.1
"""An estimate of English text can be this far under the provider's count."""

OTHER_SCRIPTS_ERROR = 1.5
"""Some tokenisers make this many tokens of other scripts for each one that is estimated."""

DENSEST = 2
"""Digits and punctuation make up to this many tokens for each one that is estimated."""

TOOL_PREAMBLE_TOKENS = 350
"""Providers put a few hundred tokens of their own in front of tools."""

STUB_FACTOR = 5
"""Usage this many times smaller than its body's text is a test stub's. The estimate of real text
has been seen 1.4 times too high, and repeated filler makes it 2."""

PARTIAL_TRACE_FACTOR = 3
"""A traced prompt lacks whole parts if its usage counts more than this many times its size..."""

PARTIAL_TRACE_TOKENS = 1000
"""...and this many tokens more, which leaves room for a provider's own text around a short one."""

MEDIA_TOKENS = 1200
"""A stand-in for an image or file, whose real size in tokens the request does not show."""

ATTACHMENT_CHARACTERS = 1000
"""Data or a URL longer than this, with no space in it, is an encoded file."""

# Times

LONGEST_CALL_S = 3600
"""A response that is logged later than this after a request does not answer it."""

CLOCK_SKEW_S = 60
"""Nor does one from this long before it, by which a provider's clock may differ from a logger's."""

LONGEST_WAIT_S = 600
"""In a transcript, a reply this long after the user's message was not asked for by that message."""

ASSUMED_LATENCY_S = 1.0
"""Taken as the time to a response's first token, where the log does not give it."""

# Reported usage against what was expected

SHORTFALL_EXACT = 0.02
"""The share by which a read may fall under what the earlier call is reported to have stored."""

SHORTFALL_IN_SESSION = 0.1
"""The same with no bodies, which would show a reminder or a thinking block that was dropped."""

SHORTFALL_ESTIMATED = 0.3
"""The same for an estimated prefix, whose text may tokenise unlike the rest of its request."""

SHORTFALL_UNPROMISED = 0.5
"""The same for a cache that promises no hit. Healthy Gemini calls were recorded at 20% under."""

UNPROMISED_LIFETIME_S = 300
"""After this long, a miss in such a cache is put down to expiry. It is the least that any keeps."""

SLOW_START_S = 10
"""A response can take this long to begin, so a cold call that follows sooner may have raced it."""

LIKE_SIZE = 1.5
"""With no bodies or sessions, a prompt up to this many times the last is taken to repeat it."""

# The verdict

UNREADABLE_SHARE = 0.2
"""With more of its records unreadable than this, a log cannot be called healthy."""

NEVER_READ_SHARE = 0.05
"""Long prompts with no bodies that read less than this may all be missing, or all be new."""

# Conversations

CANDIDATES = 4
"""How many earlier requests that hold one of its blocks a request is compared with."""

HISTORY_EVIDENCE = 0.25
"""The share of an earlier history that must be repeated for a request to be an edit of it."""

ALIKE = 0.7
"""Two texts that share this much are one text, edited."""

SHORTEST_SUMMARY_TOKENS = 50
"""A shorter message that mentions the past is a question about it, or an acknowledgement."""

SUMMARY_OPENING_CHARACTERS = 300
"""A summary says what it is within this many characters. Later, the word is its subject matter."""

# Text that conversations share

LONGEST_PASSAGE_CHARACTERS = 400
"""A longer line is matched in parts, so that a change inside it does not hide the rest."""

SHORTEST_PASSAGE_CHARACTERS = 32
"""Shorter parts of a line recur in unrelated texts."""

TIMES_THROUGHOUT = 4
"""A text with this many times of day may have one on every line, so its digits are ignored. A name
or id that comes this often is a slot of a template."""

SHORTEST_SHARED_TOKENS = 48
"""A shorter run that two texts share is a stock phrase, or the keys of a record."""

RIVAL_SHARE = 0.25
"""Text is from a library if it comes with and without other text at least this share as long and
as frequent. A line with the date is too short to make a customer's prompt look like a passage."""

WELL_ATTESTED = 4
"""Text in fewer conversations than this may be a passage that they drew by chance."""

BULK = 0.8
"""The share that counts as "nearly all". Text that is this much of what varies in the instructions
is those instructions, and texts of which each request holds this much are no library."""

DOCUMENT_SHARE = 2 / 3
"""A message text that few requests hold is their document, and no passage, if it is this much of
what varies. One of two passages is about half."""

FEW_VERSIONS = 4
"""A prompt may have this many versions, as from deploys or an A/B test. With more, it varies."""

REMEMBERED_PASSAGES = 200_000
"""How many passages of messages are kept while waiting for a second sighting: about 16 MiB."""

# Naming a difference

VOLATILE_REACH_CHARACTERS = 64
"""How far before a difference a time or an id may begin. A long date and time fits."""

SAME_WORDS_CHARACTERS = 20
"""How much must be the same after two dates for them to be one line, and not two dated lines."""

ENCLOSING_OBJECTS = 40
"""How many opening braces before a difference are tried as the start of reordered JSON."""
