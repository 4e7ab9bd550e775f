"""Takes the examples out of a document, so that tests run what readers will copy."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]


def examples(document, language):
    text = (ROOT / document).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)


def example(document, language):
    return examples(document, language)[0]
