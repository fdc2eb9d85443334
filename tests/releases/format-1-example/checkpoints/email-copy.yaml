# Read drafts/email-copy.md (with facts filled in: out/pending/email-copy.md).
# Set status to approved, or to rejected with feedback, and build again.
# If you edit the draft first, approve it with: embercore approve email-copy
status: approved
feedback: ""
content: sha256:da30a18c9e3181aec6939fb81b8e564260ec13de6ae3b387eb92bb60384f1084
approved_by: Embercore maintainers <maintainers@users.noreply.embercore.example>
approved_at: "2026-12-25T06:41:27Z"
version: 1
