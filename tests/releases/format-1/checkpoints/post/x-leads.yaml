# Read drafts/post/x-leads.md (with facts filled in: out/pending/post/x-leads.md).
# Set status to approved, or to rejected with feedback, and build again.
# If you edit the draft first, approve it with: embercore approve post/x-leads
status: approved
feedback: ""
content: sha256:9f9d3d0858056af52d06f5c2e633bb650824bf3344cf7870247dfde8bfd9ddd0
approved_by: Tester <tester@example.com>
approved_at: "2026-12-25T06:43:39Z"
version: 1
