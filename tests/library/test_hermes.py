"""Hermes as a library keeps every rule that the command line keeps."""

import gc
import signal

import pytest

from embercore_build import CampaignError, Hermes, Hestia, Plan, Step, parse_plan
from tests.support.project import BRIEF, LAUNCH, step_of
from tests.support.stand_in import Fault, default_reply

OUTLINE = Plan(name="demo", steps=(Step(name="outline", agent="Athena", prompt="Outline it", checkpoint=True),))


def statuses(result):
    return {step.step_id: step.status for step in result.steps}


def called(server):
    return [step_of(seen) for seen in server.requests]


class Reviewer:
    """Gives these answers in turn, and the last one from then on."""

    def __init__(self, *answers):
        self.answers, self.asked = list(answers), []

    def __call__(self, step, output):
        self.asked.append((step, output))
        return self.answers.pop(0) if len(self.answers) > 1 else self.answers[0]


def test_with_no_handler_the_run_pauses_and_the_command_line_can_go_on(project):
    result = Hermes().execute_plan(project.start().root)

    assert (result.status, result.error) == ("paused", None)
    assert statuses(result) == {"notes": "completed", "copy": "waiting", "email": "skipped"}
    assert result.steps[1].output == project.read("out/pending/copy.md")
    assert not result.steps[1].artifacts

    project.run("approve", "copy")
    resumed = project.run("resume", result.run_id)
    assert (resumed.code, resumed.called) == (0, [])


def test_an_approval_by_the_handler_is_a_real_one(project):
    reviewer = Reviewer((True, ""))
    result = Hermes().with_checkpoint_handler(reviewer).execute_plan(project.start().root)

    assert result.status == "completed"
    ((step, output),) = reviewer.asked
    assert (type(step), step.name, output) == (Step, "copy", project.read("out/copy.md"))
    assert project.manifest()["email.html"]["approval"] == "approved"
    assert result.steps[2].artifacts["email.html"].decode() == result.steps[2].output == project.read("out/email.html")
    assert project.clone().build("--frozen").code == 0


def test_feedback_revises_and_asks_again_within_one_run(project, server):
    reviewer = Reviewer((False, "Mention the free trial."), (True, None))
    result = Hermes(checkpoint_handler=reviewer).execute_plan(project.start().root)

    assert result.status == "completed"
    assert called(server) == ["notes", "copy", "copy"]
    assert "Mention the free trial." in server.requests[-1].text
    assert reviewer.asked[0][1] != reviewer.asked[1][1] == project.read("out/copy.md")
    history = project.run("history", result.run_id, "--json")
    assert history.states == {"notes": "built", "copy": "built", "email": "built"}
    assert (history.json["calls"], history.json["cost_usd"]) == (3, pytest.approx(result.cost_usd))
    assert len(project.run("history", "--json").json["runs"]) == 1


def test_a_handler_that_is_never_satisfied_is_asked_a_bounded_number_of_times(project, server):
    reviewer = Reviewer((False, "Again."))
    result = Hermes(checkpoint_handler=reviewer).execute_plan(project.start().root, max_reviews=3)

    assert (result.status, len(reviewer.asked), called(server).count("copy")) == ("paused", 3, 4)
    assert not project.exists("out/email.html")


def test_false_with_no_feedback_pauses_and_resume_asks_again(project, server):
    hermes = Hermes(checkpoint_handler=Reviewer((False, "")))
    paused = hermes.execute_plan(project.start().root)
    assert (paused.status, project.checkpoint_status("copy")) == ("paused", "pending")

    resumed = hermes.with_checkpoint_handler(Reviewer((True, ""))).resume_plan(paused.run_id)
    assert (resumed.run_id, resumed.status, resumed.calls) == (paused.run_id, "completed", 0)


def test_a_handler_does_not_overrule_a_person_s_rejection(project):
    project.start().build()
    project.decide_in_editor("copy", "rejected")
    reviewer = Reviewer((True, ""))

    assert Hermes(checkpoint_handler=reviewer).execute_plan(project.root).status == "paused"
    assert Hermes().execute_plan(project.root, auto_approve=True).status == "paused"
    assert not reviewer.asked


def test_text_that_changes_while_the_handler_reads_is_not_approved(project):
    def edit_once_then_approve(step, output):
        shown.append(output)
        if len(shown) == 1:
            project.append("drafts/copy.md", "\nSlipped in meanwhile.\n")
        return len(shown) == 1, ""

    shown = []
    result = Hermes(checkpoint_handler=edit_once_then_approve).execute_plan(project.start().root)

    assert (result.status, project.checkpoint_status("copy")) == ("paused", "pending")
    assert ["Slipped in" in output for output in shown] == [False, True]


def test_feedback_never_replaces_a_hand_edit(project):
    project.start().build()
    project.append("drafts/copy.md", "\nMy own line.\n")
    mine = project.read("drafts/copy.md")

    result = Hermes(checkpoint_handler=Reviewer((False, "Shorter."))).execute_plan(project.root)

    assert (result.status, project.read("drafts/copy.md")) == ("paused", mine)
    assert "copy.new.md" in result.steps[1].reason


def test_each_role_is_asked_and_all_must_approve(project):
    project.start(LAUNCH.replace("checkpoint: true", "approvers: [legal, brand]"))
    only_legal = Hermes(checkpoint_handler=lambda step, _: (step.approvers == ("legal",), ""))
    assert only_legal.execute_plan(project.root).steps[1].reason == "needs approval by brand"

    reviewer = Reviewer((True, ""))
    assert Hermes(checkpoint_handler=reviewer).execute_plan(project.root).status == "completed"
    assert [step.approvers for step, _ in reviewer.asked] == [("brand",)]


def test_a_gated_deliverable_is_shown_as_its_main_file(project):
    project.start(LAUNCH.replace("depends_on: [copy]", "depends_on: [copy], checkpoint: true"))
    reviewer = Reviewer((True, ""))

    assert Hermes(checkpoint_handler=reviewer).execute_plan(project.root).status == "completed"
    assert reviewer.asked[1][1] == project.read("out/email.html")


def test_auto_approve_records_no_approval(project):
    result = Hermes().execute_plan(project.start().root, auto_approve=True)

    assert (result.status, project.checkpoint_status("copy")) == ("completed", "pending")
    assert project.manifest()["email.html"]["approval"] == "unreviewed"


@pytest.mark.parametrize("answer", [True, ("no", ""), (1, ""), None, (True, 3)])
def test_only_a_plain_true_approves(project, answer):
    with pytest.raises(CampaignError, match="handler returns"):
        Hermes(checkpoint_handler=lambda *_: answer).execute_plan(project.start().root)
    assert project.checkpoint_status("copy") == "pending"


def test_a_handler_s_exception_reaches_the_caller_and_loses_nothing(project):
    with pytest.raises(ZeroDivisionError):
        Hermes(checkpoint_handler=lambda *_: 1 / 0).execute_plan(project.start().root)
    assert project.build().called == []


@pytest.mark.parametrize("in_plan", [False, True])
def test_a_cap_covers_all_the_revisions_of_a_call(project, server, in_plan):
    prices = "prices: {openai/gpt-6-luna: {input: 1000, output: 0}}\n"
    project.start(prices + ("budget: 15\n" if in_plan else "") + LAUNCH)
    hermes = Hermes(checkpoint_handler=Reviewer((False, "Again.")))

    result = hermes.execute_plan(project.root, max_cost=None if in_plan else 15, max_reviews=30)

    assert [finding.code for finding in result.error.findings] == ["budget-reached"]
    assert called(server).count("copy") > 1
    assert result.cost_usd <= 15


def test_a_failed_step_is_a_result_and_a_bad_campaign_an_exception(project, server):
    server.respond = lambda seen: Fault(400) if step_of(seen) == "copy" else default_reply(seen)
    result = Hermes().execute_plan(project.start().root)
    assert (result.status, statuses(result)["copy"], statuses(result)["email"]) == ("failed", "failed", "skipped")
    assert "told to fail" in str(result.error)

    project.replace("plan.yaml", "[notes]", "[ntoes]")
    with pytest.raises(CampaignError, match='Did you mean "notes"'):
        Hermes().execute_plan(project.root)


def test_inputs_reach_the_model_and_are_there_for_resume(project, server):
    project.start("inputs: [{name: topic, required: true}]\n" + LAUNCH)
    hestia = Hestia(project.root)
    paused = Hermes(hestia=hestia).execute_plan(".", inputs={"topic": "late invoices"})

    assert "late invoices" in server.requests[0].text
    assert Hermes(hestia=hestia).resume_plan(paused.run_id, auto_approve=True).status == "completed"


def test_a_run_that_did_nothing_can_still_be_resumed(project, monkeypatch):
    project.start().build()
    idle = Hermes().execute_plan(project.root)
    project.run("approve", "copy")
    monkeypatch.chdir(project.root)

    assert (idle.calls, Hermes().resume_plan(idle.run_id).status) == (0, "completed")
    with pytest.raises(CampaignError, match="no run"):
        Hermes().resume_plan("nothing")


def test_a_plan_with_no_hestia_leaves_nothing_behind(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    hermes = Hermes()
    paused = hermes.execute_plan(OUTLINE, brief="Tally is bookkeeping.")
    result = hermes.resume_plan(paused.run_id, auto_approve=True)
    del hermes
    gc.collect()

    assert "Tally is bookkeeping." in server.requests[0].text
    assert result.steps[0].artifacts == {"outline.md": result.steps[0].output.encode()}
    assert not result.folder.exists() and not list(tmp_path.iterdir())


def test_a_plan_object_goes_on_where_it_is_saved_and_keeps_its_gate(server, tmp_path):

    hestia = Hestia(tmp_path)
    plan_id = hestia.save_plan("Launch", LAUNCH, BRIEF, needs_approval=True)
    assert (Hermes(hestia=hestia).execute_plan(parse_plan(LAUNCH)).status, server.requests) == ("paused", [])

    reviewer = Reviewer((True, ""))
    result = Hermes(hestia=hestia, checkpoint_handler=reviewer).execute_plan(plan_id)
    assert (result.status, result.folder) == ("completed", tmp_path / "launch")
    assert (reviewer.asked[0][0].name, reviewer.asked[0][1]) == ("_plan", LAUNCH)


@pytest.mark.parametrize(
    "arguments",
    [{"plan": 3}, {"plan": LAUNCH}, {"auto_approve": "no"}, {"max_cost": -1}, {"inputs": ["a"]}, {"max_reviews": 0}],
)
def test_a_bad_argument_is_refused_before_any_call(project, server, arguments):
    with pytest.raises(CampaignError):
        Hermes().execute_plan(**{"plan": project.start().root, **arguments})
    assert not server.requests


def test_the_library_prints_nothing_and_leaves_signals_alone(project, capfd, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    before = [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)]
    Hermes(checkpoint_handler=Reviewer((False, "Shorter."), (True, ""))).execute_plan(project.start().root)

    assert tuple(capfd.readouterr()) == ("", "")
    assert [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)] == before
