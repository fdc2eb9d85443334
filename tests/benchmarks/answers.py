"""What one more answer costs in `embercore review`."""

import os
import subprocess

from tests.benchmarks.harness import EMBERCORE, environment, write
from tests.support.project import BRIEF

_WAITING = 3
_MORE = 40


def _sitting(folder, approvals):
    """Seconds of CPU, with those of the programs that it starts."""
    before = os.times()
    done = subprocess.run(
        [EMBERCORE, "review"], cwd=folder, env=environment(folder), input=b"a\n" * approvals, capture_output=True
    )
    after = os.times()
    assert (done.returncode, done.stdout.count(b"Approved piece")) == (_WAITING, approvals), done.stderr
    return after.children_user + after.children_system - before.children_user - before.children_system


def answers(scratch):
    for size in (50, 2000):
        folder, names = scratch / f"answers-{size}", [f"piece{index}" for index in range(size)]
        steps = "".join(f"  - {{name: {name}, agent: Apollo, checkpoint: true}}\n" for name in names)
        write(folder, "plan.yaml", f"steps:\n{steps}")
        write(folder, "brief.md", BRIEF)
        for name in names:
            write(folder, f"drafts/{name}.md", f"# Note {name}\n\nTally keeps your books for ${{price}} a month.\n")
        _sitting(folder, 0)
        one, many = _sitting(folder, 1), _sitting(folder, 1 + _MORE)
        assert len(list((folder / "out").glob("piece*.md"))) == 2 + _MORE
        yield (
            f"One more answer in review, {size:,} pieces: {(many - one) / _MORE:.3f} s CPU. "
            f"A whole sitting of one answer: {one:.1f} s"
        )
