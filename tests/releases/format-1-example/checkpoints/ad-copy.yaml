# Read drafts/ad-copy.md (with facts filled in: out/pending/ad-copy.md).
# Set status to approved, or to rejected with feedback, and build again.
# If you edit the draft first, approve it with: embercore approve ad-copy
status: approved
feedback: ""
content: sha256:e5a5dcbc7fd44b81f25eca599245a25360f7e4d4e92fda8725d75400137d2e69
approved_by: Embercore maintainers <maintainers@users.noreply.embercore.example>
approved_at: "2026-12-25T06:41:27Z"
version: 1
