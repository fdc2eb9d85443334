# Read what email has in out/pending/.
# Set status to approved, or to rejected with feedback, and build again.
status: approved
feedback: ""
content: sha256:78f9fe0e107296b85295bd7a60338f704d3c31f057d1b2afcf2387823b8e3b25
approved_by: Tester <tester@example.com>
approved_at: "2026-12-25T06:43:39Z"
version: 1
