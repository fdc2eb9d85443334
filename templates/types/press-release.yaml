label: Press release
noun: a press release
prompt: |
  Write a press release for a journalist who has half a minute. Put the news first, in the third person, with no
  superlatives. Each paragraph matters less than the one before it. Quote a person only in words that the material
  gives, exactly as it gives them. If it has none, write no quotation.
traits: [sourced-quotations]
counted: [lead, body]
fields:
  headline: {ask: the news in one line, small: 8 words, limit: 120, required: true}
  dateline: the place and the date of the release as the material gives them, or "" if it does not
  lead: {ask: "one or two sentences that say who, what and when", small: the news in one sentence, required: true}
  body:
    ask: the details, in short paragraphs with no headings, without the lead
    small: {ask: short paragraphs with the details, count: [2, 3], grows: true}
  boilerplate: {ask: one paragraph about the company, small: one sentence about the company}
  contact: the press contact as the material gives it, on one line, or "" if it has none

builder: prose
template: press-release
formats: [html, markdown, plaintext]
