# Read drafts/big-idea.md (with facts filled in: out/pending/big-idea.md).
# Set status to approved, or to rejected with feedback, and build again.
# If you edit the draft first, approve it with: embercore approve 'Big Idea'
status: approved
feedback: ""
reason: the text or one of its facts changed
content: sha256:dd43bf3f57281eb074ffed463d611eb2877b5395c42fab343376deeb8efb9bf9
approved_by: Tester <tester@example.com>
approved_at: "2026-12-25T06:43:39Z"
version: 1
