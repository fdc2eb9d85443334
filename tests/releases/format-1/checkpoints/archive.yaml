# Read what archive has in out/pending/.
# Set status to approved, or to rejected with feedback, and build again.
status: approved
feedback: ""
content: sha256:37cd9401ca5e7d74e2b6077c984d0e19d1e948311d16b9ac003ca144fb922703
approved_by: Tester <tester@example.com>
approved_at: "2026-12-25T06:43:39Z"
version: 1
