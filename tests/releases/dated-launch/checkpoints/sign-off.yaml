# Read what sign-off has in out/pending/.
# Set status to approved, or to rejected with feedback, and build again.
status: approved  # text ac69afc6
content: sha256:ac69afc6e23cd57a40feb03419af1510ccfd0c5647831080bb3ae09d60d0f205
approved_by: Tester <tester@example.com>
approved_at: "2026-12-25T20:59:16Z"
feedback: ""
version: 1
