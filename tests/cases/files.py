"""Builds small files in nagasim's format."""

from itertools import pairwise

from studies import load


def block(name, kind, time=None, **params):
    fixed = {} if time is None else {"dist_params": {"value": time}}
    return {"name": name, "type": kind, "params": fixed | params}


def links(*chains):
    """Links from chains of names, such as "a b c"; a record passes as it is."""
    found = []
    for chain in chains:
        if isinstance(chain, dict):
            found.append(chain)
        else:
            found += [{"source": a, "target": b} for a, b in pairwise(chain.split())]
    return found


def _flow(blocks, chains):
    return {"blocks": blocks, "links": links(*chains or [" ".join(b["name"] for b in blocks)])}


def line(*blocks, chains=(), **sections):
    """A file with the blocks between `src` and `out`, in a row unless `chains` link them."""
    flow = _flow([block("src", "CREATE"), *blocks, block("out", "DISPOSE")], chains)
    return {"schema_version": 29, "simulation": {"time_limit": 100}, **flow, **sections}


def definition(*blocks, chains=(), **fields):
    """A submodel with the blocks between the ports `in` and `exit`."""
    return _flow([block("in", "SUB_ENTRY"), *blocks, block("exit", "SUB_EXIT")], chains) | fields


def instance(name, used, **arguments):
    return block(name, "SUBMODEL", definition=used, arguments=arguments)


def model_of(data, overrides={}):  # noqa: B006
    return load(data).model(overrides)


def errors_of(data):
    """Each error's code and path."""
    return [(p.code, p.where) for p in load(data).problems() if p.severity == "error"]
