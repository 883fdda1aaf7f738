"""Finds repositories with UI tests through GitHub's code search."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import requests

from espressogym.spec.errors import EspressoGymError

log = logging.getLogger(__name__)

GITHUB_API = "https://api.github.com"
QUERIES = ("androidx.test.espresso path:androidTest", "createAndroidComposeRule path:androidTest")
# GitHub gives this many results of one search, and indexes files up to this size.
_MOST_RESULTS = 1000
_LARGEST_FILE = 384 * 1024
_ATTEMPTS = 6


@dataclass(frozen=True)
class GitHub:
    token: str
    api: str = GITHUB_API
    sleep: Callable[[float], None] = time.sleep

    def discover(self, queries: Sequence[str] = QUERIES) -> Iterator[str]:
        """Each `owner/name` once, asking for a page only when it is needed."""
        seen = set()
        for query in queries:
            for name in self._search(query, 0, _LARGEST_FILE):
                if name not in seen:
                    seen.add(name)
                    yield name

    def _search(self, query: str, smallest: int, largest: int) -> Iterator[str]:
        page = 1
        while True:
            response = self._get(f"{query} size:{smallest}..{largest}", page)
            found = response.json()
            for repository in (item["repository"] for item in found["items"]):
                if not repository["fork"] and not repository["private"]:
                    yield repository["full_name"]
            if found["total_count"] > _MOST_RESULTS and smallest < largest:
                # Halving by file size reaches the results past the limit.
                middle = (smallest + largest) // 2
                yield from self._search(query, smallest, middle)
                yield from self._search(query, middle + 1, largest)
                return
            if "next" not in response.links:
                return
            page += 1

    def _get(self, query: str, page: int) -> requests.Response:
        for attempt in range(_ATTEMPTS):
            try:
                response = requests.get(
                    f"{self.api.rstrip('/')}/search/code",
                    params={"q": query, "per_page": "100", "page": str(page)},
                    headers={
                        "Accept": "application/vnd.github+json",
                        "Authorization": f"Bearer {self.token}",
                    },
                    timeout=60,
                )
            except requests.RequestException as error:
                raise EspressoGymError(
                    f"Cannot reach {self.api} ({type(error).__name__}). Check the network."
                ) from None
            if response.ok:
                return response
            if (seconds := _wait_asked(response, attempt)) is None:
                break
            log.info("Waiting %.0f s for GitHub", seconds)
            self.sleep(seconds)
        raise EspressoGymError(
            f"GitHub answered {response.status_code}: {response.text[:300]} "
            "Check GITHUB_TOKEN and the query."
        )


def _wait_asked(response: requests.Response, attempt: int) -> float | None:
    """In the order that GitHub's page on rate limits gives. None if waiting will not help."""
    headers = response.headers
    if response.status_code in (403, 429):
        if "retry-after" in headers:
            return float(headers["retry-after"])
        if headers.get("x-ratelimit-remaining") == "0":
            return max(0.0, float(headers["x-ratelimit-reset"]) - time.time()) + 1
        return 60.0 * (1 << attempt) if "rate limit" in response.text else None
    return float(1 << attempt) if response.status_code >= 500 else None
