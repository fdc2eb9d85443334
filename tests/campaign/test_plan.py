import pytest

from embercore_build.campaign.plan.outputs import outputs_of


def test_both_spellings_give_the_same_plan(folder):
    ours = folder.plan("""\
        inputs: [{name: topic, default: bees}]
        steps:
          - {name: one, agent: Athena, prompt: Outline, checkpoint: true}
          - {name: two, agent: Apollo, depends_on: [one]}
        """).load()
    theirs = folder.plan("""\
        version: "1"
        agents_used: [Athena, Apollo]
        input: {name: topic, default: bees}
        checkpoints:
          - {id: one, agent: athena, action: Outline}
          - {id: two, agent: APOLLO, depends_on: one, checkpoint: false}
        """).load()
    assert ours.plan == theirs.plan


@pytest.mark.parametrize("typed", ["NO", "2.10", "12:30", "02134", "2026-13-45", "#FF6B35", "1e3", "null"])
def test_text_stays_as_typed(folder, typed):
    folder.write("brief.md", f"---\nfacts:\n  é: ü\n  value: {typed}\n---\n")
    assert folder.load().brief.facts["value"] == typed


def test_check_reports_every_mistake_at_once(project):
    project.start("""\
        inputs:
          - {name: changelog, required: true, description: What shipped}
        steps:
          - name: positioning
            agent: Athina
          - name: copy
            agent: Apollo
            type: emial
            promt: Hello
            depends_on: [postioning]
          - {name: Copy, agent: Apollo}
          - {name: a, agent: Apollo, depends_on: [b]}
          - {name: b, agent: Apollo, depends_on: [a]}
        """)
    project.append("brief.md", "Now ${prise}.\n")
    project.append("brand.yaml", "primary_color: bright\n")
    result = project.run("check", "--json")
    assert result.code == 2
    assert [(found["file"], found["line"], found["code"]) for found in result.json["findings"]] == [
        ("brand.yaml", 4, "wrong-value"),
        ("brief.md", 7, "unknown-placeholder"),
        ("plan.yaml", 2, "missing-input"),
        ("plan.yaml", 5, "unknown-agent"),
        ("plan.yaml", 8, "unknown-type"),
        ("plan.yaml", 9, "unknown-key"),
        ("plan.yaml", 10, "unknown-dependency"),
        ("plan.yaml", 11, "duplicate-name"),
        ("plan.yaml", 12, "cycle"),
    ]
    said = " ".join(found["message"] for found in result.json["findings"])
    for advice in ('"price"?', '"Athena"?', '"email"?', '"prompt"?', '"positioning"?', "a -> b -> a", "What shipped"):
        assert advice in said
    assert project.build().called == []


EML = "  - {name: mail, agent: Hephaestus, depends_on: [a], outputs: [mail.eml]}\n"
STEP = "steps:\n  - name: a\n    agent: Apollo\n"


@pytest.mark.parametrize(
    ("plan", "line", "advice"),
    [
        ("", 1, "no steps"),
        ("Write me an email.", 1, "The plan should be"),
        ("stpes:\n  - {name: a, agent: Apollo}", 1, 'Did you mean "steps"?'),
        ("steps:\n  - {nmae: a, agent: Apollo}\n  - {name: b, agent: Apollo, depends_on: a}", 2, '"name"?'),
        ("steps:\n  - {name: a, agnet: Apollo}", 2, '"agent"?'),
        ("steps:\n  - {name: a}", 2, 'needs "agent"'),
        ("steps:\n  a: {agent: Apollo}", 2, '"- name: a"'),
        ("inptus: [x]\n" + STEP + "    prompt: ${x}", 1, '"inputs"?'),
        ("facts: {price: 1}\n" + STEP, 1, "top of brief.md"),
        (STEP + "    for_eahc: {x: [1]}\n    prompt: ${x}", 4, '"for_each"?'),
        (STEP + "    for_each: [x, y]\n    prompt: ${x}", 4, "should be"),
        (STEP + "    type: emial\n" + EML, 4, '"email"?'),
        (STEP + "    max_words: 100", 4, 'under "constraints:"'),
        (STEP + "    template: mine", 4, "for Hephaestus steps"),
        (STEP + "    checkpoint: maybe", 4, "true or false"),
        (STEP + "    agent: Athena", 4, "here and on line 3"),
        (STEP + "    id: b", 4, "mean the same"),
        (STEP + "    depends_on: a", 4, "a -> a"),
        (STEP + "    prompt: Sale: 50% off", 4, 'prompt: "Sale: 50% off"'),
        (STEP + '    prompt: "Best" tool ever', 4, "all of it in quotes"),
        (STEP + '    prompt: "Never closed\n    tone: calm', 4, "Close the quotes"),
        (STEP + "    prompt: {{ name }}, hello", 4, "quotes"),
        (STEP + "    prompt: *|FNAME|* hello", 4, "quotes"),
        (STEP + "    prompt: !New and better", 4, 'starts with "!"'),
        (STEP + "    prompt: &more to come", 4, 'starts with "&"'),
        (STEP + "    prompt: Café is #1 today", 4, '"Café is #1 today"'),
        (STEP + "    prompt: one\u2028two\n    tone: calm", 4, "invisible line break"),
        (STEP + "    prompt: one\x1b", 4, "control character"),
        (STEP + "    prompt:Hello\n    tone: calm", 4, '"prompt: Hello"'),
        (STEP + "    context: [${file}]", 4, "needs quotes"),
        (STEP + "    context: [a.md\n    tone: calm", 4, "Close the bracket"),
        (STEP + "\ttone: calm", 4, "not tabs"),
        ("```yaml\n" + STEP + "```", 1, "Remove the lines of ```"),
        ("steps:\n  - {name: a, agent: Hephaestus, content: {headline: Fast, simple}}", 2, '"simple" is left over'),
        ("steps:\n  - {name: a, agent: Hephaestus, type: email}", 2, "That is copy"),
        (STEP + "<<<<<<< HEAD\n=======\n>>>>>>> other", 4, "Finish the merge"),
        ("new_key: 1\nversion: 2\n" + STEP, 2, "upgrade embercore"),
        ("name: a\nmodel: strong\n" + STEP + "    model: strong", 2, 'no tier "strong"'),
        ("models:\n  fast: a/b\n  apollo: fsat\n" + STEP, 3, '"fast"?'),
        ("models: {a: b, b: a}\nmodel: a\n" + STEP, 2, "only to other tiers"),
        (STEP + "    locale: German", 4, "such as en-US"),
        (STEP + "    prompt: ${nothing} and ${nothing}", 4, "no fact or input"),
        (STEP + "    context: ['a\\${x}']", 4, "does not exist"),
    ],
)
def test_one_mistake_gets_one_message_on_its_line(folder, plan, line, advice):
    said = folder.plan(plan).only()
    assert said.startswith(f"plan.yaml:{line}:")
    assert advice in said


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("depends_on: a, b", "depends_on: [a, b]"),
        ("Depends On: a", "depends_on: [a]"),
        ("depends_on: null", "depends_on: []"),
        ("type: Landing Page", "type: landing-page"),
        ("checkpoint: Yes", "checkpoint: true"),
        ("constraints: {}", "depends_on: []"),
        ("translate: de, fr", "translate: [de, fr]"),
        ("outputs: out/c.md", "outputs: [c.md]"),
        ("constraints:\n      max_words: 1,500", "constraints: {max_words: 1500}"),
        ("constraints:\n      keywords: fast, $1,299", "constraints: {keywords: [fast, '$1,299']}"),
        ("constraints: {platform: Twitter}", "constraints: {platform: x}"),
        ("prompt:\n      - Be brief\n      - Be kind", 'prompt: "- Be brief\\n- Be kind"'),
        ("tone:\u00a0calm", "tone: calm"),
        ("<<: {tone: calm, name: other}", "tone: calm"),
    ],
)
def test_a_plain_meaning_is_understood(folder, typed, clean):
    def plan_with(line):
        steps = ("{name: a, agent: Athena}", "{name: b, agent: Athena}", f"name: c\n    agent: Apollo\n    {line}")
        assert folder.steps(*steps).findings() == []
        return folder.load().plan

    assert plan_with(typed) == plan_with(clean)


def test_non_breaking_spaces_inside_a_text_are_kept(folder):
    folder.plan("steps:\n\u00a0 - name: a\n    prompt: |\n      Prix\u00a0: 29\u00a0€\n    agent:\u00a0Apollo\n")
    assert folder.load().steps["a"].prompt == "Prix\u00a0: 29\u00a0€"


def test_anchors_share_settings_between_steps(folder):
    folder.steps("{name: a, agent: Apollo, tone: &tone calm}", "{name: b, agent: Apollo, tone: *tone}")
    assert folder.findings() == []
    assert folder.load().steps["b"].tone == "calm"


def test_a_step_is_filed_under_its_slug(folder):
    steps = folder.steps("{name: Write Copy, agent: Apollo}", "{name: É, agent: Apollo, depends_on: write-copy}").load()
    assert [outputs_of(step) for step in steps.steps.values()] == [("write-copy.md",), ("é.md",)]
    assert steps.steps["É"].depends_on == ("Write Copy",)


@pytest.mark.parametrize("name", ["CON", "lpt1", "pending", "index.html", "Manifest.json", "'!!!'", "x" * 300])
def test_a_name_that_cannot_be_a_file_is_refused(folder, name):
    assert folder.steps(f"{{name: {name}, agent: Apollo}}").places() == ["plan.yaml:2 bad-name"]


@pytest.mark.parametrize("output", ["../a.md", "/tmp/a.md", "index.html", "pending/a.md", "nul.md", "'a?.md'", "a.pdf"])
def test_an_output_that_cannot_be_written_is_refused(folder, output):
    assert folder.steps(f"{{name: a, agent: Apollo, outputs: [{output}]}}").places() == ["plan.yaml:2 bad-output"]


@pytest.mark.parametrize("output", ["A.md", "a.md/b.md"])
def test_outputs_may_not_collide(folder, output):
    folder.steps("{name: a, agent: Apollo}", f"{{name: b, agent: Apollo, outputs: {output}}}")
    assert folder.places() == ["plan.yaml:3 duplicate-output"]
