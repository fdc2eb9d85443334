# Read drafts/post/tip.md (with facts filled in: out/pending/post/tip.md).
# Set status to approved, or to rejected with feedback, and build again.
# If you edit the draft first, approve it with: embercore approve post/tip
status: approved  # text fe0d9f5f
content: sha256:fe0d9f5f136208bb58d915af84fa69a282e63f2ab7aa65dc185478e44236a35d
approved_by: Marketing (fictional) <marketing@example.com>
approved_at: "2026-12-25T20:33:48Z"
feedback: ""
version: 1
