"""Writes the rows of one file as they come. Each page of blobs holds one group of rows."""

import json
import sqlite3
import struct
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from mindcc._records import packing
from mindcc._records.packing import Field
from mindcc.ir.errors import ArgumentError

_PLACES = [
    "ROW_ID",
    "PAGE_ID_RAW",
    "PAGE_OFFSET_RAW",
    "PAGE_OFFSET_RAW_END",
    "ROW_GROUP_ID",
    "PAGE_ID_BLOB",
    "PAGE_OFFSET_BLOB",
    "PAGE_OFFSET_BLOB_END",
]
_SQL_TYPES = {"int": "INTEGER", "flo": "REAL", "str": "TEXT"}


class Draft:
    def __init__(self, path: Path, fields: Mapping[str, Field], keys: Sequence[str], sizes: tuple[int, int]) -> None:
        self.path, self.fields, self.keys = path, fields, keys
        self.header_size, self.page_size = sizes
        self.blobs = sorted(name for name, field in fields.items() if field.is_blob)
        self.pages: list[dict[str, Any]] = []
        self.latest: dict[str, dict[str, Any]] = {}  # by kind
        self.rows: list[list[Any]] = []
        path.touch()

    def add(self, records: Sequence[Mapping[str, Any]]) -> None:
        with self.path.open("r+b") as file:
            for record in records:
                raw, blob = (struct.pack("<Q", len(x)) + x for x in self._parts(record))
                if (size := max(len(raw), len(blob))) > self.page_size:
                    raise ArgumentError(f"A row of {size:,} bytes does not fit a page. Raise it with set_page_size.")
                self._make_room(len(raw), len(blob))
                places = []
                for page, data in (self.latest["RAW_DATA"], raw), (group := self.latest["BLOB_DATA"], blob):
                    file.seek(self.header_size + page["page_id"] * self.page_size + page["page_size"])
                    places.append([page["page_id"], page["page_size"], page["page_size"] + file.write(data)])
                    page["page_size"] += len(data)
                keys = (x for name in self.keys for x in (0, record[name]))
                self.rows.append([len(self.rows), *places[0], group["page_type_id"], *places[1], *keys])
                group["end_row_id"] = len(self.rows)

    def _parts(self, record: Mapping[str, Any]) -> tuple[bytes, bytes]:
        raw = {name: record[name] for name in sorted(self.fields) if name not in self.blobs}
        blobs = [packing.to_blob(record[name]) for name in self.blobs] or [bytes(4)]
        joined = blobs[0] if len(blobs) == 1 else b"".join(struct.pack(">Q", len(x)) + x for x in blobs)
        return packing.pack(raw or {"id": 0}), joined

    def _make_room(self, raw: int, blob: int) -> None:
        """A group's raw parts all lie in one page."""
        sizes = {"BLOB_DATA": blob, "RAW_DATA": raw}
        full = [x for x in sizes if x not in self.latest or self.latest[x]["page_size"] + sizes[x] > self.page_size]
        for kind in dict.fromkeys(["BLOB_DATA", *full] if full else []):
            number, start = sum(x["page_type"] == kind for x in self.pages), len(self.rows) * (kind == "BLOB_DATA")
            self.latest[kind] = {"page_id": len(self.pages), "page_type": kind, "page_type_id": number, "page_size": 0}
            self.latest[kind] |= {"start_row_id": start, "end_row_id": start, "row_group_ids": []}
            self.pages.append(self.latest[kind])
        if full:
            group, page = self.latest["BLOB_DATA"], self.latest["RAW_DATA"]
            group["row_group_ids"].append({"id": 0, "offset": 0})
            page["row_group_ids"].append({"id": group["page_type_id"], "offset": page["page_size"]})

    def finish(self, names: Sequence[str], number: int, description: str) -> None:
        """Writes the header and the index, for the file `number` of those `names`."""
        schema = {
            name: {k: x for k, x in field._asdict().items() if x is not None} for name, field in self.fields.items()
        }
        header = {
            "header_size": self.header_size,
            "index_fields": [{"index_field": name, "schema_id": 0} for name in self.keys] or None,
            "page": [page | {"shard_id": number} for page in self.pages] or None,
            "page_size": self.page_size,
            "compression_size": 0,
            "schema": [{"blob_fields": self.blobs, "desc": description, "schema": schema}],
            "shard_addresses": names,
            "shard_id": number,
            "statistics": None,
            "version": "3.0",
        }
        if len(text := json.dumps(header).encode()) + 8 > self.header_size:
            raise ArgumentError(f"The header takes {len(text):,} bytes. Raise its room with set_header_size.")
        with self.path.open("r+b") as file:
            file.write(struct.pack("<Q", len(text)) + text)
        columns = [f"{name} INT NOT NULL" for name in _PLACES]
        for at, name in enumerate(self.keys):
            columns += [f"INC_{at} INT", f"{name}_0 {_SQL_TYPES[self.fields[name].type[:3]]}"]
        with closing(sqlite3.connect(f"{self.path}.db")) as database, database:
            database.execute(f"CREATE TABLE INDEXES({', '.join(columns)}, PRIMARY KEY(ROW_ID))")
            database.executemany(f"INSERT INTO INDEXES VALUES({', '.join('?' * len(columns))})", self.rows)
            database.execute("CREATE TABLE SHARD_NAME(NAME TEXT NOT NULL)")
            database.execute("INSERT INTO SHARD_NAME VALUES(?)", [names[number]])
