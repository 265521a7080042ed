"""Fleets, robot motions, conveyors and sequences."""

from engine.model.blocks import Conveyor, Motion, Queueing, Route, Station, Transport
from engine.model.checks.review import Review
from engine.model.expressions.terms import BUILT_IN_ATTRIBUTES
from engine.model.handling import Fleet, MotionProfile, Segment


def check_handling(review: Review) -> None:
    flow = review.flow
    used = {block.worker_fleet for block in flow.blocks(Queueing)}
    used |= {transport.fleet for transport in flow.blocks(Transport)}
    for fleet in review.model.fleets:
        _check_fleet(review, fleet, f"fleets.{fleet.name}", fleet.name in used)
    for motion in flow.blocks(Motion):
        _check_motion(review, motion, f"blocks.{motion.name}")
    for belt in flow.blocks(Conveyor):
        _check_conveyor(review, belt, f"blocks.{belt.name}")
    for station in flow.blocks(Station):
        _check_station(review, station, f"blocks.{station.name}")
    for transport in flow.blocks(Transport):
        where = f"blocks.{transport.name}"
        review.refer(f"{where}.fleet", transport.fleet, review.fleets, "fleet")
        review.refer(f"{where}.destination", transport.destination, flow.stations, "station")
    for route in flow.blocks(Route):
        where = f"blocks.{route.name}"
        if route.speed is not None:
            review.forbid(where, route, "duration", "together with 'speed'")
        if review.model.network is None:
            review.forbid(where, route, "speed", "without a network", "Give a 'duration'.")
    _check_sequences(review)


def _check_fleet(review: Review, fleet: Fleet, where: str, used: bool) -> None:
    review.refer(f"{where}.home", fleet.home, review.nodes, "network node")
    review.refer(f"{where}.arm", fleet.arm, review.profiles, "motion profile")
    review.unique(f"{where}.units", [unit.name for unit in fleet.units], "name")
    for unit in fleet.units:
        review.refer(f"{where}.units.{unit.name}.home", unit.home, review.nodes, "network node")
    if fleet.units and fleet.count != len(fleet.units):
        review.forbid(where, fleet, "count", "together with 'units'")
    if used and not review.model.units(fleet):
        message = "Blocks ask for this fleet, but it has no units."
        review.report("E_QUANTITY", f"{where}.count", message, "Give it at least one.")
    if review.model.network is None:
        review.ignore(where, fleet, "speed speed_empty", "without a network")
    elif fleet.speed is None:
        review.missing(where, "A fleet on a network needs a speed.", "Give 'speed'.")


def _check_motion(review: Review, motion: Motion, where: str) -> None:
    review.refer(f"{where}.profile", motion.profile, review.profiles, "motion profile")
    if motion.profile is None and any(segment.kind == "move" for segment in motion.segments):
        message = "A move needs a speed and an acceleration."
        review.missing(where, message, "Name one of the 'motion_profiles' in 'profile'.")
    _check_segments(review, motion.segments, f"{where}.segments")
    if profile := review.profiles.get(motion.profile or ""):
        check_moves(review, motion.segments, profile, motion.collaborative, f"{where}.segments")


def _check_segments(review: Review, segments: list[Segment], where: str) -> None:
    for index, segment in enumerate(segments):
        if segment.kind == "move":
            reason = "on a move, whose time follows from its distance"
            review.forbid(f"{where}.{index}", segment, "time", reason, "Add a 'dwell' segment.")
        else:
            review.ignore(f"{where}.{index}", segment, "distance_m", "except on a move")


def check_moves(
    review: Review, segments: list[Segment], profile: MotionProfile, collaborative: bool, where: str
) -> None:
    """Whether a robot can make the moves among the segments."""
    for index, segment in enumerate(segments):
        if segment.kind != "move":
            continue
        if profile.payload_max is not None and segment.payload_kg > profile.payload_max:
            message = f"'{profile.name}' carries at most {profile.payload_max:g} kg."
            hint = "Lower the payload, or raise 'payload_max'."
            review.report("E_PAYLOAD", f"{where}.{index}.payload_kg", message, hint)
        if collaborative and profile.collaborative_speed is None:
            message = "Collaborative moves use this profile, which has no speed for them."
            review.missing(
                f"motion_profiles.{profile.name}", message, "Give 'collaborative_speed'."
            )


def _check_conveyor(review: Review, belt: Conveyor, where: str) -> None:
    review.refer(f"{where}.from_node", belt.from_node, review.nodes, "network node")
    review.refer(f"{where}.to_node", belt.to_node, review.nodes, "network node")
    review.refer(f"{where}.exit_resource", belt.exit_resource, review.seizable, "resource or set")
    if belt.length is None and (belt.from_node is None or belt.to_node is None):
        hint = "Give 'length', or both 'from_node' and 'to_node'."
        review.missing(where, "The conveyor has no length.", hint)


def _check_station(review: Review, station: Station, where: str) -> None:
    review.refer(f"{where}.node", station.node, review.nodes, "network node")
    if station.tending:
        _check_segments(review, station.tending.pick or [], f"{where}.tending.pick")
        _check_segments(review, station.tending.place or [], f"{where}.tending.place")
        if not any(fleet.arm for fleet in review.model.fleets):
            review.ignore(where, station, "tending", "unless a fleet has an 'arm'")


def _check_sequences(review: Review) -> None:
    flow = review.flow
    for sequence in review.model.sequences:
        for index, step in enumerate(sequence.steps):
            where = f"sequences.{sequence.name}.steps.{index}"
            review.refer(f"{where}.station", step.station, flow.stations, "station")
            for name in BUILT_IN_ATTRIBUTES:
                if name in step.values:
                    message = f"A step cannot set '{name}'."
                    hint = "Use another name, or change the type or cost in an ASSIGN."
                    review.report("E_ASSIGN_TARGET", f"{where}.values", message, hint)
    if not review.sequences:
        followers = [t.name for t in flow.blocks(Transport) if not t.destination]
        for name in followers + [route.name for route in flow.blocks(Route)]:
            message = "The block follows a part's sequence, but the model has none."
            hint = "Declare it under 'sequences', and name it in the CREATE."
            review.report("W_NO_SEQUENCE", f"blocks.{name}", message, hint)
