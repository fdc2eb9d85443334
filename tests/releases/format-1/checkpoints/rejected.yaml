# Read drafts/rejected.md (with facts filled in: out/pending/rejected.md).
# Set status to approved, or to rejected with feedback, and build again.
# If you edit the draft first, approve it with: embercore approve rejected
status: rejected
feedback: ""
reason: rejected with feedback
content: sha256:02553df6f5ea2b0a0e752477b15fc263f2a3683b424fcb050d1e25a8f5d66a8d
rejected_by: Tester <tester@example.com>
rejected_at: "2026-12-25T06:43:39Z"
version: 1
history:
  - status: rejected
    content: sha256:ff2f2248d27a22d757075253669bb1462d9bf81b154f5ead3e11dd9aff158698
    feedback: Shorter
    rejected_by: Tester <tester@example.com>
    rejected_at: "2026-12-25T06:43:38Z"
