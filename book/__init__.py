"""Build the course as a static web site: python -m book. See docs/book.md."""
