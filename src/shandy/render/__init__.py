"""Altair charts, offline HTML and static previews."""
