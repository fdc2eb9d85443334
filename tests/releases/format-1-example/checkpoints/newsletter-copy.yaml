# Read drafts/newsletter-copy.md (with facts filled in: out/pending/newsletter-copy.md).
# Set status to approved, or to rejected with feedback, and build again.
# If you edit the draft first, approve it with: embercore approve newsletter-copy
status: approved
feedback: ""
content: sha256:bc93bd0908f68c9d83345d348f63aae7080ea77e5f9c565c82210d25507f812b
approved_by: Embercore maintainers <maintainers@users.noreply.embercore.example>
approved_at: "2026-12-25T06:41:27Z"
version: 1
