# Read drafts/positioning.md (with facts filled in: out/pending/positioning.md).
# Set status to approved, or to rejected with feedback, and build again.
# If you edit the draft first, approve it with: embercore approve positioning
status: approved
feedback: ""
content: sha256:c746a3f9977fbc3bd3ab78d2b5ec0c5f73dde71cec03395e6c71ef85de7bb7d5
approved_by: Embercore maintainers <maintainers@users.noreply.embercore.example>
approved_at: "2026-12-25T06:23:20Z"
version: 1
