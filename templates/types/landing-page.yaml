label: Landing page
copy_label: Page copy
noun: a landing page
traits: [call-to-action, cards, sections]
counted: [headline, subheadline, body, questions]
fields:
  title: {ask: "for the browser tab and search results, at most 60 characters", small: the product's name}
  description: {ask: "for search results, at most 155 characters", small: one short sentence}
  headline: {ask: the first thing on the page, small: "the main benefit, 6 words", required: true}
  subheadline: {ask: one or two sentences below it, small: "who it is for, one sentence"}
  body:
    ask: the sections, each under a second-level heading, without the hero or the questions
    beside_sections: two short sentences on the reader's problem, with no heading
  sections:
    small:
      ask: benefits, each with a heading and a text of two sentences
      count: [2, 2]
      each: [heading, text]
      grows: true
  questions:
    ask: three to five, each with its answer
    count: [0, 12]
    each: [question, answer]
    small:
      ask: 2 customer questions, each with a short answer from the brief
      count: [2, 2]
      each: [question, answer]
  cta_text:
    ask: the words on the button
    small: {ask: 2 words for a button, english: "2 words for a button, such as Learn more"}
  cta_url: 'where the button leads: a link or placeholder from the material, or "" if it has none'

builder: prose
template: landing-standard
formats: [html]
caption: landing_page
