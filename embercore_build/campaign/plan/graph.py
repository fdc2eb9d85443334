"""Order, cycles and reach in a graph of names. Nothing here recurses: chains can be thousands of steps long."""

from __future__ import annotations

import heapq
from collections.abc import Iterable, Mapping, Sequence

Graph = Mapping[str, Sequence[str]]


def dependents_of(graph: Graph) -> dict[str, list[str]]:
    dependents: dict[str, list[str]] = {name: [] for name in graph}
    for name, dependencies in graph.items():
        for dependency in dependencies:
            dependents[dependency].append(name)
    return dependents


def in_order(graph: Graph) -> list[str]:
    """Dependencies first, otherwise as listed. Names on or behind a cycle are left out."""
    names = list(graph)
    position = {name: index for index, name in enumerate(names)}
    missing = {name: len(dependencies) for name, dependencies in graph.items()}
    dependents = dependents_of(graph)
    ready = [position[name] for name in names if not missing[name]]
    order = []
    while ready:
        order.append(names[heapq.heappop(ready)])
        for dependent in dependents[order[-1]]:
            missing[dependent] -= 1
            if not missing[dependent]:
                heapq.heappush(ready, position[dependent])
    return order


def cycles(graph: Graph) -> list[list[str]]:
    """Each as a path that ends where it starts."""
    ordered = set(in_order(graph))
    visited: set[str] = set()
    found = []
    for name in graph:
        path: list[str] = []
        while name not in ordered and name not in visited:
            visited.add(name)
            path.append(name)
            name = next(dependency for dependency in graph[name] if dependency not in ordered)
        if name in path:
            found.append([*path[path.index(name) :], name])
    return found


def with_ancestors(graph: Graph, names: Iterable[str]) -> set[str]:
    reached = set(names)
    frontier = list(reached)
    while frontier:
        for dependency in graph[frontier.pop()]:
            if dependency not in reached:
                reached.add(dependency)
                frontier.append(dependency)
    return reached
