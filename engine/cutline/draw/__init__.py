"""Drawing parts that figures share. Everything here returns escaped HTML or SVG."""
