"""Starts a build from an earlier one: ours, kept in the output folder, or the one in the user's project.

forge's cache says which source and settings each artifact came from, and forge itself rebuilds what differs.
"""

import io
import json
import shutil
import zipfile
import zlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path, PurePath
from typing import Any

from core.campaign.sandbox.sandbox import Sandbox
from core.campaign.storage.outdir import Outdir
from core.solidity.call_graph import imported_by
from core.support.files import write_atomically
from core.support.hashing import digest
from integrations.campaign.settings import Settings
from integrations.forge.build_output import CACHE_FILE, BuildOutput
from integrations.forge.overrides import NO_SCRIPTS
from integrations.forge.project import ForgeProject

_WORTH_KEEPING_SECONDS = 1
_PLAIN, _SWITCHED = "builds/plain.zip", "builds/switched.zip"
_SECONDS = "seconds"
_SOURCES = "sources.json"  # in the switched one: each original file's hash, and its imports
_UNREADABLE = (OSError, ValueError, LookupError, zipfile.BadZipFile, zlib.error)  # only time is lost


class KeptBuilds:
    """One plain build and one switched build. Each method takes the files that have switches, if any."""

    def __init__(self, project: ForgeProject, settings: Settings) -> None:
        self._project = project
        self._outdir = Outdir(settings.outdir)
        self._fresh = settings.fresh
        self._is_retest = bool(settings.only)
        self.cold_seconds = 0.0  # the longest that a restored build has taken

    def restore(self, sandbox: Sandbox, switched: Sequence[str] = ()) -> bool:
        """Says whether there was a build to start from."""
        if self._fresh:
            return False
        # A retest's few switches have nothing in common with the whole campaign's.
        for kind in dict.fromkeys([() if self._is_retest else tuple(switched), ()]):
            with suppress(*_UNREADABLE), zipfile.ZipFile(self._file(kind)) as archive:
                if archive.comment == self._key(kind):
                    self.cold_seconds = max(self.cold_seconds, float(archive.read(_SECONDS)))
                    return self._lay_out(sandbox, json.loads(archive.read(CACHE_FILE)), archive.read)
        with suppress(*_UNREADABLE):
            return self._restore_own(sandbox)
        return False

    def unchanged_since_campaign(self) -> set[str]:
        """In a retest, the files that nothing imported in the kept switched build, and that are as they were.

        So is all that they import.
        """
        if self._is_retest and not self._fresh:
            with suppress(*_UNREADABLE), zipfile.ZipFile(self._outdir.path / _SWITCHED) as archive:
                hashes, imports = json.loads(archive.read(_SOURCES))
                same = {name for name, found in self._hashes().items() if hashes.get(name) == found}
                leaves = same.difference(*imports.values())
                return {name for name in leaves if imported_by(imports, [name]) <= same}
        return set()

    def keep(self, sandbox: Sandbox, seconds: float, switched: Sequence[str] = ()) -> None:
        if switched and self._is_retest:
            return  # the whole campaign's build is worth more
        output = BuildOutput(self._project, sandbox)
        # A file outside the root goes by the sandbox's own path, which no later run has.
        if seconds < _WORTH_KEEPING_SECONDS or any(PurePath(unit).is_absolute() for unit in output.names):
            return
        if not all((output.out / path).is_file() for path in _paths_in(output.cache)):
            return  # the project has its build-info somewhere else
        buffer = io.BytesIO()
        with zipfile.ZipFile(
            buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
        ) as archive:
            archive.comment = self._key(switched)
            archive.write(output.cache_file, CACHE_FILE)
            archive.writestr(_SECONDS, str(max(seconds, self.cold_seconds)))
            if switched:
                archive.writestr(_SOURCES, json.dumps([self._hashes(), output.imports]))
            for path in _paths_in(output.cache):
                archive.write(output.out / path, path)
        self._outdir.create()
        write_atomically(self._file(switched), buffer.getvalue())

    def _restore_own(self, sandbox: Sandbox) -> bool:
        layout = self._project.layout
        cache_file = layout.cache / CACHE_FILE
        written = cache_file.stat().st_mtime_ns
        cache = json.loads(cache_file.read_bytes())

        def read(path: str) -> bytes:
            data = (layout.out / path).read_bytes()
            if (layout.out / path).stat().st_mtime_ns > written:
                raise ValueError("something other than the cached build wrote this artifact")
            return data

        # With dynamic test linking, forge compiles other code than the tests' own.
        if cache.get("preprocessed"):
            return False
        return self._lay_out(sandbox, cache | {"paths": cache["paths"] | {"scripts": NO_SCRIPTS}}, read)

    def _lay_out(self, sandbox: Sandbox, cache: Mapping[str, Any], read: Callable[[str], bytes]) -> bool:
        """Only the files that this campaign builds."""
        project, out = self._project, sandbox.at(self._project.layout.out)
        files = {
            unit: file
            for unit, file in cache["files"].items()
            if not PurePath(unit).is_absolute() and project.name_of(unit, sandbox) in project.compilations
        }
        entries = (entry for file in files.values() for entry in _entries(file))
        builds = sorted({entry["build_id"] for entry in entries})
        cache = {**cache, "files": files, "builds": builds}
        try:
            for path in _paths_in(cache):
                if PurePath(path).is_absolute() or ".." in PurePath(path).parts:
                    raise ValueError("the artifact is outside `out`")
                (out / path).parent.mkdir(parents=True, exist_ok=True)
                (out / path).write_bytes(read(path))
        except BaseException:
            shutil.rmtree(out, ignore_errors=True)
            raise
        write_atomically(sandbox.at(project.layout.cache) / CACHE_FILE, json.dumps(cache).encode())
        return True

    def _key(self, switched: Sequence[str]) -> bytes:
        """Of what a build depends on, but forge's cache does not record."""
        config = self._project.layout.config
        settings = self._project.versions, config.remappings, config.libs, config.include_paths
        return digest(settings, sorted(switched)).encode()

    def _file(self, switched: Sequence[str]) -> Path:
        return self._outdir.path / (_SWITCHED if switched else _PLAIN)

    def _hashes(self) -> dict[str, str]:
        return {name: digest(self._project.read(name).text) for name in self._project.compilations}


def _entries(file: Mapping[str, Any]) -> list[Mapping[str, str]]:
    versions = (of_version for of_name in file["artifacts"].values() for of_version in of_name.values())
    return [entry for profiles in versions for entry in profiles.values()]


def _paths_in(cache: Mapping[str, Any]) -> set[str]:
    """From `out`."""
    artifacts = {entry["path"] for file in cache["files"].values() for entry in _entries(file)}
    return artifacts | {f"build-info/{build}.json" for build in cache["builds"]}
