# Read drafts/note/de-de.md (with facts filled in: out/pending/note/de-de.md).
# Set status to approved, or to rejected with feedback, and build again.
# If you edit the draft first, approve it with: embercore approve note/de-de
status: approved
feedback: ""
content: sha256:fab61e7c5d1330bc953dc230c98aac6648db7daf53fd9464cb880663cf9fc61c
approved_by: Tester <tester@example.com>
approved_at: "2026-12-25T06:43:39Z"
version: 1
