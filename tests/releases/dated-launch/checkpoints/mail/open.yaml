# Read drafts/mail/open.md (with facts filled in: out/pending/mail/open.md).
# Set status to approved, or to rejected with feedback, and build again.
# If you edit the draft first, approve it with: embercore approve mail/open
status: approved  # text 80a8c2ba
content: sha256:80a8c2ba7a42cb2dab3c84ef347bec019c7a680a746607f5ac53450260dfeea1
approved_by: Tester <tester@example.com>
approved_at: "2026-12-25T20:59:24Z"
feedback: ""
reason: "launch: 2027-03-09 -> 2027-03-18 in 3 places, nothing else changed"
version: 1
history:
  - status: approved
    content: sha256:56b50a637ef06878ff9e1de1782111fd01763201813e5668b1f47b82adc5d4ba
    approved_by: Tester <tester@example.com>
    approved_at: "2026-12-25T20:59:16Z"
