label: Newsletter copy
noun: a newsletter
traits: [edition, sections]
deliverable: newsletter-html
fields:
  subject: {ask: the subject line, small: "subject line, 6 words", required: true}
  preheader: {ask: "the preview text, 40 to 90 characters", small: one short sentence}
  headline: the edition's heading
  body: {ask: "the intro, then each section under a second-level heading. No footer", small: one opening sentence}
  sections:
    small:
      ask: one for each piece of news above and no more, each with a heading and a text of two sentences
      count: [1, 3]
      each: [heading, text]
      grows: true
  cta_text: the words on the button, or "" if no single action stands out
  cta_url: 'where the button leads: a link or placeholder from the material, or "" if it has none'
