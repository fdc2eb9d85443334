# Read drafts/pricing.md (with facts filled in: out/pending/pricing.md).
# Each role under approvers sets its own line to approved. To reject, set status and give feedback.
# If you edit the draft first, approve it with: embercore approve pricing --as ROLE
status: approved  # text 072b9aab
content: sha256:072b9aab629cea849af567ed464df8375b01d87464565fc4825671fe986fdf52
approvers:  # text 072b9aab
  legal: approved  # text 072b9aab
  brand: approved  # text 072b9aab
signed:
  brand: Tester <tester@example.com>, 2026-12-25T20:59:18Z
  legal: Legal (fictional), 2026-12-25T20:59:21Z, recorded by Tester <tester@example.com> from reply.txt
approved_by: Legal (fictional)
approved_at: "2026-12-25T20:59:21Z"
recorded_by: Tester <tester@example.com>
recorded_from: reply.txt
feedback: ""
version: 1
