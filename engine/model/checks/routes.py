"""Every link leads somewhere, and every block lies on a way from a source to an exit."""

from engine.model.blocks import Block, Create, Decide, Dispose, Hold, Link, Station
from engine.model.checks.review import Review
from engine.model.graphs import search


def check_routes(review: Review) -> None:
    model = review.model
    found = len(review.problems)
    for block in model.blocks:
        for link, target in zip(block.links(), model.targets[block.name], strict=True):
            if target not in model.by_name or model.by_name[target].type == "CREATE":
                _report_link(review, link, target, f"blocks.{block.name}.{_field_of(block, link)}")
    links_are_sound = len(review.problems) == found
    if not review.flow.blocks(Create):
        review.report("E_NO_SOURCE", "blocks", "Nothing makes parts.", "Add a CREATE block.")
        return
    _check_reach(review)
    if links_are_sound:
        _check_exits(review)


def _field_of(block: Block, link: Link) -> str:
    """Where a link stands in its block, such as `next` or `branches.0`."""
    places = dict(block)
    for field, value in block:
        if isinstance(value, list):
            places |= {f"{field}.{index}": item for index, item in enumerate(value)}
    return next(place for place, value in places.items() if value is link)


def _report_link(review: Review, link: Link, target: str, where: str) -> None:
    hint = "Name the next block, or end the line with a DISPOSE."
    if not target:
        review.report("E_DEAD_END", where, "The block leads nowhere.", hint)
    elif target in review.model.by_name:
        how = "" if link.to else ", the next block listed"
        message = f"Parts cannot flow into the source '{target}'{how}."
        review.report("E_LINK_TO_SOURCE", where, message, hint)
    else:
        review.refer(where, target, review.model.by_name, "block")


def _check_reach(review: Review) -> None:
    """Names the first block of each stretch that no part reaches."""
    model, flow = review.model, review.flow
    seen = set(flow.reached)
    spare = _spare(review)
    for name in [*spare, *model.by_name]:
        if name in seen or name not in model.by_name:
            continue
        stretch = search([name], lambda at: [n for n in flow.moves[at] if n not in seen])
        seen.update(stretch)
        more = sum(other in model.by_name for other in stretch) - 1
        review.report(
            "W_UNREACHABLE" if name in spare else "E_UNREACHABLE",
            f"blocks.{name}",
            f"No part can reach this block{f', nor the {more} after it' if more else ''}.",
            "Name it in another block's 'next', or remove it.",
        )


def _spare(review: Review) -> dict[str, None]:
    """The blocks that a study may well leave unused, by changing a chance or a routing."""
    blocks = review.model.blocks
    spare = [station.name for station in review.flow.blocks(Station)]
    for block, following in zip(blocks, [*(b.name for b in blocks[1:]), ""], strict=True):
        if isinstance(block, Decide) and block.name in review.flow.reached:
            spare.append(block.next.to or following)
    return dict.fromkeys(spare)


def _check_exits(review: Review) -> None:
    flow = review.flow
    ends = [block.name for block in flow.blocks(Dispose)]
    ends += [hold.name for hold in flow.blocks(Hold) if hold.signal is None and hold.until is None]
    leave = search(ends, flow.moves_back.__getitem__)
    # A limited number of parts may well circulate for ever, as pallets do.
    sources = [s.name for s in flow.blocks(Create) if not s.is_limited]
    trapped = [name for name in search(sources, flow.moves.__getitem__) if name not in leave]
    if trapped and trapped[0]:
        message = "No way leads from here to a DISPOSE, so parts can never leave."
        review.report("W_NO_EXIT", f"blocks.{trapped[0]}", message, "Check the links after it.")
