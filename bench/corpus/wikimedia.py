"""Finding a dated Wikipedia dump, with the checksums that Wikimedia publishes for it."""

import json
import os
import re
from typing import Any

import requests

from bench.atomic import write_text
from bench.downloads import HEADERS, TIMEOUT_SECONDS, Download, mirrored_files, unreachable
from bench.errors import KovecError
from bench.locations import cache_folder

_JOBS = ("articlesmultistreamdump", "articlesdump")
_ARTICLES = re.compile(
    r"[a-z_]+-(\d{8})-pages-articles(?:-multistream)?\d*\.xml(?:-p(\d+)p\d+)?\.bz2"
)


def find_dump(address: str, wiki: str, date: str | None, refresh: bool) -> list[Download]:
    """The dump's shards, oldest pages first.

    Without a date it is the newest that the mirror or the cache lists, so that a new dump does
    not restart a study. Wikimedia is asked when they list none, or for a `refresh`.
    """
    if date and not re.fullmatch(r"\d{8}", date):
        raise KovecError(f"{wiki}@{date}: write the dump's date as YYYYMMDD")
    if found := known_dump(address, wiki, date, cached=bool(date) or not refresh):
        return found
    address = _server(address)
    for day in [date] if date else _dates(address, wiki):
        url = f"{address}/{wiki}/{day}/dumpstatus.json"
        listing = _get(url)
        if listing and (shards := _shards(address, wiki, listing, url)):
            write_text(cache_folder() / "listings" / f"{wiki}-{day}.json", listing.decode())
            return shards
    raise KovecError(
        f"{address}/{wiki}/ has no finished dump{f' of {date}' if date else ''}. Wikimedia keeps "
        "dumps for a few months only; give a file that you have with --source"
    )


def known_dump(address: str, wiki: str, date: str | None, cached: bool = True) -> list[Download]:
    """As the mirror and the cache list it, without asking the network."""
    listings = list((cache_folder() / "listings").glob(f"{wiki}-*.json")) if cached else []
    known = {
        shards[0].name.split("-")[1]: shards
        for path in [*listings, *mirrored_files("dumpstatus.json")]
        if (shards := _shards(_server(address), wiki, path.read_bytes(), str(path)))
    }
    return known.get(date or max(known, default=""), [])


def _server(address: str) -> str:
    return (os.environ.get("KOVEC_WIKIMEDIA") or address).rstrip("/")


def _dates(address: str, wiki: str) -> list[str]:
    index = _get(f"{address}/{wiki}/").decode(errors="replace")
    return sorted(set(re.findall(r'href="(\d{8})/"', index)), reverse=True)


def _shards(address: str, wiki: str, listing: bytes, source: str) -> list[Download]:
    try:
        jobs: dict[str, Any] = json.loads(listing)["jobs"]
        for job in (jobs[name] for name in _JOBS if jobs.get(name, {}).get("status") == "done"):
            shards = {
                int(match[2] or 0): Download(
                    f"{address}/{wiki}/{match[1]}/{name}", f"sha1:{file['sha1']}"
                )
                for name, file in job["files"].items()
                if name.startswith(f"{wiki}-") and (match := _ARTICLES.fullmatch(name))
            }
            return [shards[first_page] for first_page in sorted(shards)]
    except (ValueError, KeyError, TypeError) as error:
        raise KovecError(f"{source} is not a Wikimedia dump listing") from error
    return []


def _get(url: str) -> bytes:
    """Nothing where there is no such page."""
    try:
        response = requests.get(url, headers=HEADERS, timeout=TIMEOUT_SECONDS)
        if response.status_code == 404:
            return b""
        response.raise_for_status()
    except requests.RequestException as error:
        raise unreachable(url, error) from error
    return response.content
