name: dated-launch
form_of_address: {de: du}
steps:
  - name: mail
    agent: Apollo
    type: email
    for_each:
      - {key: teaser, when: launch - 7d, angle: Name the problem}
      - {key: open, when: launch, angle: It is here}
    prompt: ${angle}
    send: ${when}
    previous: 1
    translate: [de-DE]
    checkpoint: true
  - {name: email, agent: Hephaestus, for_each: mail, utm: {content: "${key}"}}

  - name: pricing
    agent: Apollo
    type: landing-page
    sections: [steps, plans, questions]
    approvers: [legal, brand]
  - {name: page, agent: Hephaestus, depends_on: [pricing], checkpoint: true}

  - {name: story, agent: Apollo, type: case-study, context: [interview.docx], checkpoint: true}
  - {name: handout, agent: Hephaestus, depends_on: [story]}

  - name: post
    agent: Apollo
    type: social
    for_each: regions.xlsx
    prompt: Tell ${region} about the ${share} who close their books late.
    send: ${when}
  - {name: sign-off, agent: Hermes, depends_on: [post], checkpoint: true}
  - {name: social, agent: Hephaestus, type: social-pack, depends_on: [sign-off]}

  - {name: terms, agent: Apollo, approvers: [legal, brand]}
  - {name: calendar, agent: Hephaestus, type: calendar}
