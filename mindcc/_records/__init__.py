"""MindRecord files, version 3.0. The format was worked out from files that MindSpore wrote.

A file begins with a header: a length, and so much JSON, within `header_size` bytes. Pages of `page_size` follow. Each
row has a *raw* part in one kind of page, with its numbers and texts in MessagePack, and a *blob* in the other kind,
with its bytes and arrays. Both begin with their length. FILE.db, in SQLite, tells where they lie.
"""
