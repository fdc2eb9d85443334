# Read what page has in out/pending/.
# Set status to approved, or to rejected with feedback, and build again.
status: approved  # text 60f66478
content: sha256:60f664782ce6467ad8812fd807f7432469c0caac14863bea164bc83df97b3a37
approved_by: Tester <tester@example.com>
approved_at: "2026-12-25T20:59:22Z"
feedback: ""
version: 1
