# Read drafts/story.md (with facts filled in: out/pending/story.md).
# Set status to approved, or to rejected with feedback, and build again.
# If you edit the draft first, approve it with: embercore approve story
status: approved  # text 75863a98
content: sha256:75863a9812439d4807185a5c57f0f0d620ebcda77af4a31c1ccf37b9b3ca076c
approved_by: Legal (fictional)
approved_at: "2026-12-25T20:59:21Z"
recorded_by: Tester <tester@example.com>
recorded_from: reply.txt
feedback: ""
version: 1
