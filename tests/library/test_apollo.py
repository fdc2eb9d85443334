import os
from dataclasses import replace

import pytest
from click.testing import CliRunner

from embercore_build.campaign.plan.model import Constraints
from embercore_build.errors import CampaignError
from embercore_build.library.apollo import Apollo, CopyRequest, Variant
from tests.benchmarks import copy_quality
from tests.support.stand_in import StandIn, default_reply

MODEL = "openai/gpt-6-luna"


@pytest.fixture
def server(monkeypatch, tmp_path):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    with StandIn() as stand_in:
        for name, value in stand_in.environment().items():
            monkeypatch.setenv(name, value)
        yield stand_in


@pytest.mark.parametrize("comment", ["<!-- thin margin -->", "<!— thin margin —>", "<!– thin margin –>"])
def test_a_comment_in_the_brief_reaches_no_model_however_an_editor_changed_its_dashes(server, comment):
    Apollo(model=MODEL).generate_copy(CopyRequest(type="email", brief=f"Tallybook sends invoices. {comment}"))

    assert "sends invoices" in server.requests[0].text and "margin" not in server.requests[0].text


def test_copy_is_written_and_refined_twice_with_no_campaign(server):
    server.respond = lambda _: {
        "body": "Invoices for ${price}.",
        "variants": [{"label": "shorter", "text": "${price}"}],
    }
    request = CopyRequest(
        type="social",
        brief="Tallybook sends invoices. <!-- margin is thin -->",
        facts={"price": "$29"},
        context=["No card needed."],
        constraints=Constraints(platform="twitter", keywords=["invoices"]),
    )
    apollo = Apollo(model=MODEL)
    first = apollo.generate_copy(request)
    assert (first.content, first.word_count, first.metadata.seo_score) == ("Invoices for $29.", 3, 100)
    assert (first.variants, first.fields) == ((Variant(label="shorter", content="$29"),), {"platform": "x"})
    assert apollo.generate_copy(request) == first
    assert len(server.requests) == 1

    server.respond = lambda _: {"body": "Send invoices for $29."}
    second = apollo.refine(first, "Start with a verb.")
    apollo.refine(replace(second, content="My own invoices line."), "Shorter.")
    assert (first.content, second.content) == ("Invoices for $29.", "Send invoices for $29.")
    told = ("Start with a verb.", "Shorter.", "My own invoices line.", "No card needed.")
    assert all(text in server.requests[-1].prompt for text in told)
    assert not any("margin" in seen.text for seen in server.requests)
    assert os.listdir() == []


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"type": "emial"}, 'Did you mean "email"'),
        ({"brief": " "}, "brief is empty"),
        ({"tone": 3}, "tone should be text"),
        ({"context": [None]}, "context should be text"),
        ({"facts": {"price": 29}}, '"price" should be text'),
        ({"facts": {"the price": "$29"}}, "cannot name a fact"),
        ({"constraints": {"max_words": 5}}, "should be a Constraints"),
        ({"constraints": Constraints(min_words=9, max_words=5)}, "more than max_words"),
        ({"constraints": Constraints(max_words="5")}, "whole number"),
        ({"constraints": Constraints(platform="linkdin")}, 'Did you mean "linkedin"'),
    ],
)
def test_a_bad_request_says_what_is_wrong(given, message):
    with pytest.raises(CampaignError, match=message):
        CopyRequest(**{"type": "email", "brief": "Invoices.", **given})


def test_the_benchmark_counts_errors_before_and_after_repair(server):
    def respond(seen):
        is_first_post = "variants" in seen.schema["properties"]
        return {"body": "A revolutionary tool."} if is_first_post else default_reply(seen)

    server.respond = respond
    arguments = ["--model", MODEL, "--brief", "tallybook", "--type", "social", "--type", "blog"]
    output = CliRunner().invoke(copy_quality.main, arguments, catch_exceptions=False).output
    assert "No error: 1 of 2 (50%) before repair, 2 of 2 (100%) after" in output
