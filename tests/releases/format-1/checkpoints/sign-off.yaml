# Read what sign-off has in out/pending/.
# Set status to approved, or to rejected with feedback, and build again.
status: approved
feedback: ""
reason: what it is made from changed
content: sha256:3b434aa1e3cc4d7f9f7ef11deed49789c5c8a8ef1df18cfbe4df266ee9d500ef
approved_by: Tester <tester@example.com>
approved_at: "2026-12-25T06:43:39Z"
version: 1
