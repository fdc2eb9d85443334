"""Scheduling: what runs when, and what one failure stops."""

import signal
import threading

from tests.support.project import step_of
from tests.support.stand_in import Fault, default_reply

PATIENCE = 60


def plan_of(*steps):
    """Each step is a name, followed by the names that it depends on."""
    lines = (
        f"  - {{name: {name}, agent: Apollo, depends_on: [{', '.join(rest)}]}}\n"
        for name, *rest in map(str.split, steps)
    )
    return "steps:\n" + "".join(lines)


def test_the_longest_remaining_chain_goes_first(project):
    result = project.start(plan_of("x", "y", "a", "b a", "c b")).build("-j", "1")

    assert result.called[:2] == ["a", "b"]


def test_a_slow_step_holds_up_no_other_branch(project):
    chain_ended = threading.Event()

    def respond(seen):
        if step_of(seen) == "c":
            chain_ended.set()
        return Fault(400) if step_of(seen) == "slow" and not chain_ended.wait(PATIENCE) else default_reply(seen)

    project.server.respond = respond

    assert project.start(plan_of("slow", "a", "b a", "c b")).build("-j", "2").code == 0


def test_eight_calls_run_at_once_by_default_and_never_more(project):
    together, lock, in_flight, most = threading.Barrier(8, timeout=PATIENCE), threading.Lock(), set(), []

    def respond(seen):
        with lock:
            in_flight.add(seen.text)
            most.append(len(in_flight))
        together.wait()
        in_flight.discard(seen.text)
        return default_reply(seen)

    project.server.respond = respond

    assert project.start(plan_of(*(f"s{index}" for index in range(16)))).build().code == 0
    assert max(most) == 8


def test_a_failure_stops_only_its_dependents_and_outranks_waiting(project):
    project.server.respond = lambda seen: Fault(400) if step_of(seen) == "a" else default_reply(seen)
    project.start(plan_of("a", "b a", "c") + "  - {name: d, agent: Apollo, checkpoint: true}\n")

    result = project.build()

    assert (result.code, result.states) == (1, {"a": "failed", "b": "blocked", "c": "built", "d": "waiting"})


def test_a_bad_key_is_reported_once_for_the_whole_build(project):
    project.server.respond = lambda seen: Fault(401, "Incorrect API key provided")

    result = project.start(plan_of("a", "b", "c")).build("-j", "1")

    assert (result.code, result.called, result.codes) == (1, ["a"], ["model-unavailable"])


def test_ctrl_c_stops_without_waiting_for_a_reply_and_keeps_the_finished_ones(project):
    asked, released = threading.Event(), threading.Event()

    def respond(seen):
        if step_of(seen) == "b":
            asked.set()
            released.wait(PATIENCE)
        return default_reply(seen)

    project.server.respond = respond
    process = project.start(plan_of("a", "b a")).spawn("build")
    assert asked.wait(PATIENCE)
    process.send_signal(signal.SIGINT)
    stdout, stderr = process.communicate(timeout=PATIENCE / 2)
    released.set()

    assert (process.returncode, stderr) == (130, "")
    assert "Interrupted" in stdout
    assert project.run("history", "--json").json["runs"][0]["status"] == "interrupted"
    assert project.run("resume").called == ["b"]


def test_a_second_build_waits_for_the_first_and_pays_for_nothing(project):
    asked, second_is_waiting = threading.Event(), threading.Event()

    def respond(seen):
        asked.set()
        second_is_waiting.wait(PATIENCE)
        return default_reply(seen)

    project.server.respond = respond
    first = project.start(plan_of("a")).spawn("build")
    assert asked.wait(PATIENCE)
    second = project.spawn("build")
    assert "Waiting for it" in second.stdout.readline()
    second_is_waiting.set()

    assert "Nothing to do" in second.communicate(timeout=PATIENCE)[0]
    first.communicate(timeout=PATIENCE)
    assert (first.returncode, second.returncode, len(project.server.requests)) == (0, 0, 1)
