import pytest

from embercore_build.campaign.location import locate
from embercore_build.errors import CampaignError

PLAN = "steps: [{name: a, agent: Apollo}]\n"


@pytest.mark.parametrize("typed", ["#008080", '"#008080"', "“#008080”", "008080", "Teal", "rgb(0, 128, 128)"])
def test_a_colour_can_be_written_as_people_write_it(folder, typed):
    assert folder.write("brand.yaml", f"primary_colour: {typed}  # buttons").load().kit.primary_color == "#008080"


@pytest.mark.parametrize(
    "glossary",
    [
        "{spellings: {email: [e-mail], Tally: []}, never_translate: Tally}",
        "{email: [e-mail], Tally: , do_not_translate: [Tally]}",
        "[{email: [e-mail]}, Tally]",
        "[{term: email, avoid: e-mail}, {term: Tally, translate: no}]",
    ],
)
def test_a_glossary_can_be_flat_or_a_list(folder, glossary):
    campaign = folder.write("brand.yaml", f"glossary: {glossary}").load()
    assert campaign.rules.spellings == {"email": ("e-mail",), "Tally": ()}
    assert (campaign.rules.never_translate, campaign.warnings) == (("Tally",), ())


@pytest.mark.parametrize(
    ("brand", "advice"),
    [
        ("glossary: {e-mail: email}", 'write "e-mail", never "email"'),
        ("glossary: {spelings: {email: [e-mail]}}", '"spellings"?'),
        ("banned: synergy, leverage", "[synergy, leverage]"),
        ("colors: {primary: red}", '"primary_color"'),
        ("primary_color: rgb(300, 0, 0)", "#FF6B35"),
        ("required: {emial: [VAT]}", '"email"?'),
        ("voice: voice.md", "does not exist"),
        ("sender: mailchmip", '"mailchimp"?'),
    ],
)
def test_a_doubtful_brand_value_is_explained(folder, brand, advice):
    said = folder.write("brand.yaml", f"company_name: Tally\n{brand}").only()
    assert said.startswith("brand.yaml:2:")
    assert advice in said


@pytest.mark.parametrize(
    "voice", ["[Warm, voice.md]", "{description: Warm, sample: voice.md}", "{tone: Warm, files: voice.md}"]
)
def test_a_voice_is_prose_and_sample_files(folder, voice):
    text = folder.write("voice.md", "Hello, friend.").write("brand.yaml", f"voice: {voice}").load().rules.voice
    assert text.endswith("Warm\n\nA sample of the voice:\nHello, friend.")


@pytest.mark.parametrize("where", ["brand.yaml", "shared/look.yaml", "embercore.yaml"])
def test_a_campaign_overrides_the_shared_brand_key_by_key(folder, where):
    shared = "{company_name: Agency, address: 1 High Street, banned: [synergy]}"
    folder.write("embercore.yaml", "brand: shared/look.yaml" if "/" in where else "")
    folder.write(where, f"brand: {shared}" if where == "embercore.yaml" else shared)
    campaign = folder.write("one/plan.yaml", PLAN).write("one/brand.yaml", "company_name: One").load("one")
    assert (campaign.kit.company_name, campaign.kit.address) == ("One", "1 High Street")
    assert campaign.rules.banned == ("synergy",)


def test_tiers_guides_and_memory_come_from_both_and_the_campaign_wins(folder):
    folder.write("embercore.yaml", "models: {fast: a/small, strong: a/large, Athena: strong}\nmodel: fast")
    folder.write("guides/twitter.md", "Ours").write("guides/email.md", "Ours").write("one/guides/Email.md", "Mine")
    folder.write("memory.md", "1. Shared").write("one/memory.md", "1. Own")
    campaign = folder.write("one/plan.yaml", "models: {fast: b/small}\n" + PLAN).load("one")
    assert (campaign.models.for_agent("Apollo"), campaign.models.for_agent("Athena")) == ("b/small", "a/large")
    assert (campaign.guides, campaign.memory) == ({"x": "Ours\n", "email": "Mine\n"}, "- Shared\n- Own")


@pytest.mark.parametrize("mistake", ["model: strong", "brand: gone.yaml", "budget: 2,50", "models: [a", "version: 9"])
def test_a_mistake_in_the_workspace_is_reported_there(folder, mistake):
    folder.write("embercore.yaml", f"name: Agency\n{mistake}").write("one/plan.yaml", PLAN)
    assert folder.only("one").startswith("../embercore.yaml:2:")


@pytest.mark.parametrize("path", ["sub/Café launch", "sub/Café launch/plan.yml", "Spring Sale", "café-launch"])
def test_a_path_is_a_folder_a_file_or_a_name(folder, path):
    folder.write("sub/Café launch/plan.yml", "name: spring-sale\n" + PLAN)
    assert folder.load(path).name == "spring-sale"


def test_another_plan_file_keeps_its_own_state(project):
    project.start(PLAN).write("weekly.yaml", PLAN)
    assert project.build("weekly").code == 0
    assert project.exists("weekly-build/drafts/a.md") and project.exists("weekly-build/out/a.md")
    assert not project.exists("drafts")
    assert locate(None, project.root / "weekly-build/drafts").one().plan_file.name == "weekly.yaml"


def test_a_path_that_is_unclear_is_refused(folder):
    folder.write("a/plan.yaml", "name: sale\n" + PLAN).write("b/plan.yaml", "name: sale\n" + PLAN)
    folder.write("c/plan.yaml.txt", PLAN).write("plan.yml", PLAN)
    for path, advice in {"sale": "Several plans", "slae": '"sale"?', "c": "Rename plan.yaml.txt", ".": "Both"}.items():
        with pytest.raises(CampaignError, match=advice):
            folder.load(path)


@pytest.mark.parametrize(
    "name", ["../outside.md", "link.md", "linked/outside.md", "linked/*.md", "../*.md", ".git/config", ".env", "env.md"]
)
@pytest.mark.parametrize("key", ["context", "input", "voice"])
def test_no_path_leaves_the_repository_or_reaches_secrets(folder, name, key):
    folder.write("../outside.md", "private").write(".git/config", "private").write(".env", "private")
    for link, target in {"link.md": "../outside.md", "linked": "..", "env.md": ".env"}.items():
        (folder.root / link).symlink_to(target)
    if key == "context":
        folder.steps(f"{{name: a, agent: Apollo, context: '{name}'}}")
    elif key == "input":
        folder.plan(f"inputs: [{{name: x, type: file, default: '{name}'}}]\n{PLAN}")
    else:
        folder.write("brand.yaml", f"voice: {{samples: '{name}'}}")
    assert folder.only().endswith("[unsafe-path]")


def test_a_path_may_leave_the_campaign_inside_its_repository(folder):
    folder.write("faq.md", "Shared").write("one/plan.yaml", "steps: [{name: a, agent: Apollo, context: ../faq.md}]")
    assert folder.load("one").context == {"../faq.md": "Shared\n"}
    (folder.root / ".git").rmdir()
    assert folder.only("one").endswith("[unsafe-path]")


@pytest.mark.parametrize("typed", ["[“synergy”]", "\n  - „synergy“", "\u2018synergy\u2019"])
def test_curly_quotes_around_a_banned_phrase_are_no_part_of_it(folder, typed):
    assert folder.write("plan.yaml", PLAN).write("brand.yaml", f"banned: {typed}").load().rules.banned == ("synergy",)
