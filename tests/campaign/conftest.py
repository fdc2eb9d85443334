import textwrap

import pytest

from embercore_build.campaign.loader import load_campaign
from embercore_build.campaign.location import locate
from embercore_build.errors import CampaignError


class Folder:
    """A campaign on disk that is only loaded, which needs no model."""

    def __init__(self, root):
        self.root = root
        (root / ".git").mkdir(parents=True)
        self.steps("{name: copy, agent: Apollo}")

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).encode())
        return self

    def plan(self, text):
        return self.write("plan.yaml", text)

    def steps(self, *steps, head=""):
        """With no head, the first step is on line 2."""
        return self.plan(head + "steps:\n" + "".join(f"  - {step}\n" for step in steps))

    def load(self, path=".", **inputs):
        return load_campaign(locate(path, self.root).one(), inputs)

    def findings(self, path=".", **inputs):
        try:
            return list(self.load(path, **inputs).warnings)
        except CampaignError as error:
            return list(error.findings)

    def places(self, path=".", **inputs):
        return [f"{found.file}:{found.line} {found.code}" for found in self.findings(path, **inputs)]

    def only(self, path=".", **inputs):
        """The one finding, as `check` prints it."""
        findings = self.findings(path, **inputs)
        assert len(findings) == 1, findings
        return str(findings[0])


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path / "campaign")
