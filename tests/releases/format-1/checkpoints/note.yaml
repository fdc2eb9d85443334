# Read drafts/note.md (with facts filled in: out/pending/note.md).
# Set status to approved, or to rejected with feedback, and build again.
# If you edit the draft first, approve it with: embercore approve note
status: approved
feedback: ""
content: sha256:c9a3d8881750ccb618778ebf0e7f4f6832e0bc15e98abb9f6974a5b0127cae6c
approved_by: Tester <tester@example.com>
approved_at: "2026-12-25T06:43:39Z"
version: 1
