# Read drafts/mail/teaser.md (with facts filled in: out/pending/mail/teaser.md).
# Set status to approved, or to rejected with feedback, and build again.
# If you edit the draft first, approve it with: embercore approve mail/teaser
status: approved  # text 172a0830
content: sha256:172a0830c4019c76b2bda8a905bd42f785015461731aea2e2253f8d62e545532
approved_by: Tester <tester@example.com>
approved_at: "2026-12-25T20:59:16Z"
feedback: ""
version: 1
