"""Paths such as `blocks.weld.duration`, which address the data of a model as it was written."""

from collections.abc import Collection, Iterator, Mapping
from copy import copy
from fnmatch import fnmatchcase
from glob import escape
from typing import Any
from unicodedata import normalize

from engine.limits import MAX_PATH_LENGTH
from engine.problems import InputError, Problem, did_you_mean, nearest_name

Data = dict[str, Any]
Key = str | int
Route = tuple[Key, ...]  # keys and list indexes, from the top of the data
_Labels = tuple[list[str], dict[str, Key]]  # by index, and the indexes by label

_LISTED = "`naga inspect MODEL` lists the paths."


def value_at(data: Data, route: Route) -> Any:
    node: Any = data
    for key in route:
        node = node[key]
    return node


def fold(name: str) -> str:
    """A name without the differences that people do not mean: case, spaces and hyphens."""
    return "_".join(normalize("NFKC", name).casefold().replace("-", " ").split())


class Addressing:
    """What a format adds to its raw data so that paths can reach all of it."""

    def defaults(self, data: Data, route: Route, record: Data) -> Mapping[str, Any]:
        """The fields that the record at `route` may have, with their values if unwritten."""
        return {}

    def labels(self, route: Route, items: list[Any]) -> list[str]:
        """What a path calls each item of the list at `route`: its name, or else its index."""
        return [
            str(item.get("name", index) if isinstance(item, dict) else index)
            for index, item in enumerate(items)
        ]

    def opened(self, data: Data, route: Route, value: Any) -> Any:
        """The record that a shorthand or a None at `route` stands for, or else the value."""
        return value


class Tree:
    """Reads and edits data by path. An edit copies only the lists and records on its route."""

    def __init__(self, data: Data, addressing: Addressing) -> None:
        self.data = data
        self._addressing = addressing
        self._copies: dict[int, Any] = {}  # by id; holding them keeps the ids unique
        self._labels: dict[Route, _Labels] = {}

    def find(self, path: str) -> tuple[Route, Any]:
        """The route to a path and the value there."""
        if len(path) > MAX_PATH_LENGTH:
            message = f"The path has over {MAX_PATH_LENGTH:,} characters."
            raise InputError(Problem("E_LIMIT", f"{path[:40]}...", message))
        route, value, rest = self._descend((), self.data, path.strip())
        if rest is None:
            return route, value
        word, dot, after = rest.partition(".")
        start = f"{self.path(route)}." if route else ""
        near = nearest_name(word, self._children(route, value)[0])
        message = f"There is no path '{path}': {start[:-1] or 'the model'} has no '{word}'."
        hint = f"Did you mean '{start}{near}{dot}{after}'?" if near else _LISTED
        raise InputError(Problem("E_PATH", path, message, hint))

    def nearest(self, path: str) -> Route:
        """The route to as much of a path as exists."""
        return self._descend((), self.data, path[:MAX_PATH_LENGTH])[0]

    def path(self, route: Route) -> str:
        """The path that spells a route."""
        words: list[str] = []
        node: Any = self.data
        for depth, key in enumerate(route):
            if isinstance(node, list) and isinstance(key, int):
                words.append(self._list_labels(route[:depth], node)[0][key])
                node = node[key]
            else:
                node = node.get(key) if isinstance(node, dict) else None
                words.append(str(key))
        return ".".join(words)

    def set(self, route: Route, value: Any) -> None:
        """Put a value at a route that `find` gave."""
        node = self.data = self._own(self.data)
        for depth, key in enumerate(route[:-1]):
            written = isinstance(node, list) or key in node
            child = (node if written else self._children(route[:depth], node)[1])[key]
            child = self._own(self._addressing.opened(self.data, route[: depth + 1], child))
            node[key] = child
            node = child
        node[route[-1]] = value
        if isinstance(value, dict | list):
            self._labels.clear()

    def leaves(self, *, defaults: bool) -> Iterator[tuple[str, Any]]:
        """Every path that ends at a value, with that value. A list of plain values is one."""
        return self._leaves((), self.data, "", defaults)

    def _leaves(
        self, route: Route, node: Any, prefix: str, defaults: bool
    ) -> Iterator[tuple[str, Any]]:
        keys, values = self._children(route, node)
        for label, key in keys.items():
            if not defaults and isinstance(node, dict) and key not in node:
                continue
            value = values[key]
            records = isinstance(value, list) and any(isinstance(item, dict) for item in value)
            if records or isinstance(value, dict):
                yield from self._leaves((*route, key), value, f"{prefix}{label}.", defaults)
            else:
                yield prefix + label, value

    def _descend(self, route: Route, node: Any, path: str) -> tuple[Route, Any, str | None]:
        """Follow a path as far as it goes; what is left of it is None at its end."""
        keys, values = self._children(route, node)
        furthest: tuple[Route, Any, str | None] = (route, node, path)
        for key, rest in _heads(path, keys):
            if rest is None:
                return (*route, key), values[key], None
            reached = self._descend((*route, key), values[key], rest)
            if reached[2] is None:
                return reached
            furthest = max(furthest, reached, key=lambda found: len(found[0]))
        return furthest

    def _children(self, route: Route, node: Any) -> tuple[Mapping[str, Key], Any]:
        """A node's keys by their labels, and something to look those keys up in."""
        if not isinstance(node, dict | list):
            node = self._addressing.opened(self.data, route, node)
        if isinstance(node, list):
            return self._list_labels(route, node)[1], node
        if isinstance(node, dict):
            values = {**self._addressing.defaults(self.data, route, node), **node}
            return {key: key for key in values}, values
        return {}, {}

    def _list_labels(self, route: Route, items: list[Any]) -> _Labels:
        if route not in self._labels:
            labels = self._addressing.labels(route, items)
            self._labels[route] = labels, {label: index for index, label in enumerate(labels)}
        return self._labels[route]

    def _own(self, node: Any) -> Any:
        if id(node) not in self._copies:
            node = copy(node)
            self._copies[id(node)] = node
        return node


def matching(pattern: str, paths: Collection[str]) -> list[str]:
    """The paths that fit a pattern in which `*` stands for any text. There must be some."""
    glob = "*".join(map(escape, pattern.strip().split("*")))
    found = [path for path in paths if fnmatchcase(path, glob)]
    found = found or [path for path in paths if fnmatchcase(fold(path), fold(glob))]
    if found:
        return found
    hint = did_you_mean(pattern, _one_word_away(pattern, paths)) or _LISTED
    raise InputError(Problem("E_PATH", pattern, f"No path matches '{pattern}'.", hint))


def _one_word_away(pattern: str, paths: Collection[str]) -> Iterator[str]:
    words = pattern.split(".")
    for other in (path.split(".") for path in paths if path.count(".") == len(words) - 1):
        wrong = [at for at, word in enumerate(words) if not fnmatchcase(other[at], word)]
        if len(wrong) == 1:
            yield ".".join(other[at] if at in wrong else word for at, word in enumerate(words))


def _heads(path: str, keys: Mapping[str, Key]) -> Iterator[tuple[Key, str | None]]:
    """The keys that a path may start with, and its rest. Names may hold dots: longest first."""
    splits: list[tuple[str, str | None]] = [(path, None)]
    at = len(path)
    while (at := path.rfind(".", 0, at)) >= 0:
        splits.append((path[:at], path[at + 1 :]))
    exact = [(keys[head], rest) for head, rest in splits if head in keys]
    yield from exact
    if not exact:
        for head, rest in splits:
            alike = [key for label, key in keys.items() if fold(label) == fold(head)]
            if len(alike) == 1:
                yield alike[0], rest
