# Read drafts/landing-copy.md (with facts filled in: out/pending/landing-copy.md).
# Set status to approved, or to rejected with feedback, and build again.
# If you edit the draft first, approve it with: embercore approve landing-copy
status: approved
feedback: ""
content: sha256:ce3a2397c6e56be4570d475a7b14272ad6a811baf67f70d136bbdd6bc96ea830
approved_by: Embercore maintainers <maintainers@users.noreply.embercore.example>
approved_at: "2026-12-25T06:41:27Z"
version: 1
