# Read drafts/blog-copy.md (with facts filled in: out/pending/blog-copy.md).
# Set status to approved, or to rejected with feedback, and build again.
# If you edit the draft first, approve it with: embercore approve blog-copy
status: approved
feedback: ""
content: sha256:2275c7ad02525a0e2dac596fd5080a22c0c5140e835d2f5b610309f680da3c3a
approved_by: Embercore maintainers <maintainers@users.noreply.embercore.example>
approved_at: "2026-12-25T06:41:27Z"
version: 1
