# Read drafts/terms.md (with facts filled in: out/pending/terms.md).
# Each role under approvers sets its own line to approved. To reject, set status and give feedback.
# If you edit the draft first, approve it with: embercore approve terms --as ROLE
status: pending  # text 1852173e
content: sha256:1852173ec3f6ddf9fa0c0b266b116009df9974055b68a7bcda8334eaed7d234b
approvers:  # text 1852173e
  legal: pending  # text 1852173e
  brand: approved  # text 1852173e
signed:
  brand: Tester <tester@example.com>, 2026-12-25T20:59:18Z
feedback: ""
version: 1
