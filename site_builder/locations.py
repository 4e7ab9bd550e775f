"""Where the package's own files are."""

from pathlib import Path

import cutline

PACKAGE = Path(__file__).parent
ENGINE = Path(cutline.__file__).parent


def packaged_content() -> Path:
    """Return the article that ships with Cutline: inside a wheel, or beside it in a checkout."""
    inside = PACKAGE / "article"
    return inside if inside.is_dir() else PACKAGE.parent / "content"


def default_content() -> Path:
    """Return `content/` if there is one here, and otherwise the packaged article."""
    return Path("content") if Path("content").is_dir() else packaged_content()
