label: Email copy
noun: an email
traits: [call-to-action, sections]
deliverable: email-html
fields:
  subject: {ask: the subject line, small: "subject line, 6 words", required: true}
  preheader: {ask: "the preview text, 40 to 90 characters", small: one short sentence}
  headline: {ask: the heading above the message, small: "the main benefit, 6 words"}
  body:
    ask: the message, without the headline, the button or a footer, which the layout adds
    small: {ask: "short paragraphs: what is new, and how it helps", count: [2, 3], grows: true}
    beside_sections: one or two short paragraphs that open the message, without the headline, a sign-off or a footer
  what_it_costs:
    small: {ask: "one short sentence with the price, {price}.", english: "a whole sentence, such as It costs {price}."}
  cta_text:
    ask: the words on the button
    small: {ask: 2 words for a button, english: "2 words for a button, such as Learn more"}
  cta_url: 'where the button leads: a link or placeholder from the material, or "" if it has none'
