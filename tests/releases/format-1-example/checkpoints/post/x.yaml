# Read drafts/post/x.md (with facts filled in: out/pending/post/x.md).
# Set status to approved, or to rejected with feedback, and build again.
# If you edit the draft first, approve it with: embercore approve post/x
status: approved
feedback: ""
content: sha256:047f1b56404f6f8b6afcb83d715d17b0b3a36c7ed9be77717a9fd0467e7b7c0b
approved_by: Embercore maintainers <maintainers@users.noreply.embercore.example>
approved_at: "2026-12-25T06:41:27Z"
version: 1
