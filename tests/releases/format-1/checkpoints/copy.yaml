# Read drafts/copy.md (with facts filled in: out/pending/copy.md).
# Each role under approvers sets its own line to approved. To reject, set status and give feedback.
# If you edit the draft first, approve it with: embercore approve copy
status: approved
feedback: ""
approvers:
  legal: approved
  brand: approved
content: sha256:37fb6f65a46d750bd9555e225f17c4939b56d9ec03079dbfbb272199ccf163ae
signed:
  legal: Tester <tester@example.com>, 2026-12-25T06:43:39Z
  brand: Tester <tester@example.com>, 2026-12-25T06:43:39Z
approved_by: Tester <tester@example.com>
approved_at: "2026-12-25T06:43:39Z"
version: 1
