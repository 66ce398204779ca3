"""The cache's SQLite file: which content each path has, and the faces that each way of reading finds in a content."""

import hashlib
import os
import sqlite3
import time
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

from facerec.errors import FacerecError
from facerec.notices import log
from facerec.version import __version__

APPLICATION, LAYOUT = 0x66616365, 1
SETTLED = 2  # seconds; a file that is newer could change again with no change to its coarse time stamps
_TABLES = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS files (path BLOB PRIMARY KEY, stamp TEXT, content BLOB, checksum INT) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS faces (content BLOB, reading TEXT, checksum INT, record BLOB, UNIQUE (reading, content));
CREATE TABLE IF NOT EXISTS pixels (content BLOB, reading TEXT, checksum INT, record BLOB, UNIQUE (reading, content));
PRAGMA application_id = {APPLICATION};
PRAGMA user_version = {LAYOUT};
COMMIT;
"""


class CacheFile:
    def __init__(self, path: str, database: sqlite3.Connection) -> None:
        self._path, self._database, self._warned = path, database, False
        self._waiting: list[tuple[str, tuple[object, ...]]] = []

    def contents(self, paths: list[str]) -> dict[str, bytes]:
        """A digest of each file that can be read. One that was moved or copied is known again by it."""
        encodings = {path: os.fsencode(path) for path in paths}
        rows = self._select("SELECT path, stamp, content, checksum FROM files WHERE path", list(encodings.values()))
        known = {
            path: (stamp, content) for path, stamp, content, checksum in rows if self._whole(content, checksum, path)
        }
        contents = {}
        for path, encoded in encodings.items():
            try:
                status = os.stat(encoded)
                # The time of change catches an edit that puts the time of modification back.
                stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
                if (entry := known.get(encoded)) and entry[0] == stamp:
                    contents[path] = entry[1]
                elif os.path.isfile(path):
                    with open(path, "rb") as file:
                        content = contents[path] = hashlib.file_digest(file, "sha256").digest()
                    stamp = stamp if time.time() - status.st_ctime > SETTLED else ""
                    self._waiting.append(("files", (encoded, stamp, content, zlib.crc32(encoded + content))))
            except OSError, ValueError:
                continue  # reading it as a picture says why it cannot be read
        return contents

    def records(self, table: str, reading: str, contents: list[bytes]) -> dict[bytes, bytes]:
        rows = self._select(
            f"SELECT content, checksum, record FROM {table} WHERE reading = ? AND content", contents, reading
        )
        return {content: record for content, checksum, record in rows if self._whole(record, checksum, content)}

    def put(self, table: str, reading: str, content: bytes, record: bytes) -> None:
        self._waiting.append((table, (content, reading, zlib.crc32(content + record), record)))

    def commit(self) -> None:
        """Writing only now, and at once, keeps another run waiting the least."""
        waiting, self._waiting = self._waiting, []
        with self._database:
            for table, row in waiting:
                self._database.execute(f"INSERT OR REPLACE INTO {table} VALUES (?, ?, ?, ?)", row)

    def prune(self) -> tuple[int, int]:
        """Forgets files that are gone or changed, and what other releases found. Gives the files kept and dropped."""
        paths = [os.fsdecode(path) for (path,) in self._database.execute("SELECT path FROM files")]
        gone = set(paths).difference(self.contents(paths))
        self.commit()
        with self._database:
            self._database.executemany("DELETE FROM files WHERE path = ?", [(os.fsencode(path),) for path in gone])
            for table in ("faces", "pixels"):
                self._database.execute(
                    f"DELETE FROM {table} WHERE substr(content, 1, 32) NOT IN (SELECT content FROM files)"
                    " OR reading NOT LIKE ?",
                    [f"{__version__} %"],
                )
        self._database.execute("VACUUM")
        return len(paths) - len(gone), len(gone)

    def _select(self, query: str, keys: list[bytes], *first: str) -> list[Any]:
        return self._database.execute(f"{query} IN ({', '.join('?' * len(keys))})", [*first, *keys]).fetchall()

    def _whole(self, data: object, checksum: object, key: bytes) -> bool:
        whole = isinstance(data, bytes) and zlib.crc32(key + data) == checksum
        if not whole and not self._warned:
            self._warned = True
            log.warning("The cache %s is damaged in places. Those pictures are read again.", self._path)
        return whole


@contextmanager
def opened_cache(path: str) -> Iterator[CacheFile]:
    try:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        os.close(os.open(path, os.O_CREAT | os.O_RDWR, 0o600))  # it holds faces
        with closing(sqlite3.connect(path, timeout=120, check_same_thread=False)) as database:
            marks = database.execute(
                "SELECT * FROM pragma_application_id, pragma_user_version, pragma_page_count"
            ).fetchone()
            if marks[2] == 0:
                with suppress(OSError):
                    os.chmod(path, 0o600)
                database.executescript(_TABLES)
            elif marks[:2] != (APPLICATION, LAYOUT):
                raise FacerecError(f"{path} is not a cache of this facerec; give --cache another name, or delete it")
            database.execute("PRAGMA cache_size = -16000")  # kilobytes: the indexes of some 50,000 photos
            cache = CacheFile(path, database)
            try:
                yield cache
            finally:
                cache.commit()  # an interrupted run keeps its work
    except sqlite3.OperationalError as error:
        raise FacerecError(f"cannot use the cache {path}: {error}") from None
    except sqlite3.Error as error:
        raise FacerecError(f"{path} is damaged, or is not a cache: {error}. If it is a cache, delete it.") from None
