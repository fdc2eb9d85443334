"""The tags that email senders fill in. They are not ours, and pass through untouched."""

from __future__ import annotations

import re

# Lengths are bounded and no form runs past its own opener, so a scan stays linear on any line.
MERGE_TAG = re.compile(
    r"""
      \{\{\{ [^{}\n]{0,400}+ \}\}\}
    | \{\{ (?:[^{}\n]|\$\{[^{}\n]{0,100}+\}){0,400}+ \}\}
    | \{% (?:(?!%\}|\{%)[^\n]){0,400}+ %\}
    | \*\| [^|\n]{1,200}+ \|\*
    | <% (?:(?!%>|<%)[^\n]){0,200}+ %>
    | %% [\w.:-]{1,100}+ %%
    """,
    re.VERBOSE,
)

UNSUBSCRIBE_TAGS = {
    "mailchimp": "*|UNSUB|*",
    "klaviyo": "{% unsubscribe_link %}",
    "sendgrid": "{{{unsubscribe}}}",
    "brevo": "{{ unsubscribe }}",
    "hubspot": "{{ unsubscribe_link }}",
    "kit": "{{ unsubscribe_url }}",
    "buttondown": "{{ unsubscribe_url }}",
    "listmonk": "{{ UnsubscribeURL }}",
}
