label: Case study
prompt: Tell it from the customer's side. Lead with the result.
traits: [sourced-quotations]
fields:                    # in the order of writing
  title: {ask: the result in one line, small: 8 words, limit: 70, required: true}
  customer: the customer's name and trade
  body: {ask: the problem and then what changed, small: two short paragraphs}
deliverable: one-pager     # what Hephaestus makes of it, unless the step says otherwise
