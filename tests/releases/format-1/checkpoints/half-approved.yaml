# Read drafts/half-approved.md (with facts filled in: out/pending/half-approved.md).
# Each role under approvers sets its own line to approved. To reject, set status and give feedback.
# If you edit the draft first, approve it with: embercore approve half-approved
status: pending
feedback: ""
approvers:
  legal: approved
  brand: pending
reason: the text or one of its facts changed
content: sha256:0bb9147e30e8693c2e6e48509652ef4d9b4959bea1d87b1aef3ac9b0f7d5a677
signed:
  legal: Tester <tester@example.com>, 2026-12-25T06:43:39Z
version: 1
