# Read drafts/mail/open-de-de.md (with facts filled in: out/pending/mail/open-de-de.md).
# Set status to approved, or to rejected with feedback, and build again.
# If you edit the draft first, approve it with: embercore approve mail/open-de-de
status: approved  # text 4cd1f385
content: sha256:4cd1f3850d74cc30e5c451abd434c19c80c8efa1c017ee505d38a3596cecc92a
approved_by: Tester <tester@example.com>
approved_at: "2026-12-25T20:59:24Z"
feedback: ""
reason: "launch: 2027-03-09 -> 2027-03-18 in 3 places, nothing else changed"
version: 1
history:
  - status: approved
    content: sha256:eb607e0c422108e4965d412b11a68fec7ac8dd47a7749a1c8a88071d231d8b96
    approved_by: Tester <tester@example.com>
    approved_at: "2026-12-25T20:59:19Z"
