# One newsletter for each file in editions/. A new file costs one new draft; the others stay as they are.
name: NAME
description: A weekly newsletter

steps:
  # Apollo writes each edition into drafts/edition/, where you can edit it.
  # ${item} is the text of that edition's file.
  - name: edition
    agent: Apollo
    type: newsletter
    for_each: editions/*.md
    prompt: |-
      Write this edition from its news, and add no other news:
      ${item}
    tone: casual  # or professional, playful, urgent, inspirational, or your own words
    constraints: {max_words: 300}
    checkpoint: true

  # Hephaestus turns each approved edition into an email in out/newsletter/. It calls no model.
  - name: newsletter
    agent: Hephaestus
    type: newsletter-html
    for_each: edition
