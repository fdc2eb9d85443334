# Read drafts/post/linkedin.md (with facts filled in: out/pending/post/linkedin.md).
# Set status to approved, or to rejected with feedback, and build again.
# If you edit the draft first, approve it with: embercore approve post/linkedin
status: approved
feedback: ""
content: sha256:887ce65436733ee06bbeb3409869059bc8a6b46e209e0c5973e2a592e9b0cbfe
approved_by: Embercore maintainers <maintainers@users.noreply.embercore.example>
approved_at: "2026-12-25T06:41:27Z"
version: 1
