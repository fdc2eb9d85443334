# Read drafts/edition/first.md (with facts filled in: out/pending/edition/first.md).
# Set status to approved, or to rejected with feedback, and build again.
# If you edit the draft first, approve it with: embercore approve edition/first
status: approved
feedback: ""
content: sha256:9add6ae2f2e6abaf21072b36e0e0b4cc10724d4848a6a0919b359d34349b3bcc
approved_by: Tester <tester@example.com>
approved_at: "2026-12-25T06:43:38Z"
version: 1
