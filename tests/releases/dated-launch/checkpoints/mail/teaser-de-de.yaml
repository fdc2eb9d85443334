# Read drafts/mail/teaser-de-de.md (with facts filled in: out/pending/mail/teaser-de-de.md).
# Set status to approved, or to rejected with feedback, and build again.
# If you edit the draft first, approve it with: embercore approve mail/teaser-de-de
status: approved  # text 458d600b
content: sha256:458d600bfd800ad9fa155e67bbcba0cad65d35de75d793b3e5ba39cb34edc18d
approved_by: Tester <tester@example.com>
approved_at: "2026-12-25T20:59:19Z"
feedback: ""
version: 1
