name: format-1
models: {strong: openai/gpt-6-sol}
inputs: [{name: topic}, {name: news, type: file}]
steps:
  - {name: Big Idea, agent: Athena, prompt: 'About ${topic}: ${news}', context: [faq.md], model: strong, checkpoint: true}
  - name: copy
    agent: Apollo
    type: email
    tone: casual
    audience: Solo founders
    constraints: {min_words: 1, max_words: 150, keywords: [Tally], cta_text: Start free, format: markdown}
    depends_on: [Big Idea]
    approvers: [legal, brand]
  - {name: note, agent: Apollo, manual: true, translate: [de-DE], checkpoint: true}
  - {name: reviewed, agent: Apollo, reviewer: strong}
  - {name: partner, agent: Apollo, for_each: partners.csv, prompt: 'Thank ${company}'}
  - {name: post, agent: Apollo, type: social, for_each: {platform: [x], segment: [leads]}, checkpoint: true}
  - {name: edition, agent: Apollo, for_each: editions/*.md, checkpoint: true}
  - {name: sign-off, agent: Hermes, depends_on: [partner, reviewed], checkpoint: true}
  - {name: email, agent: Hephaestus, depends_on: [copy], content: {cta_url: '${url}'}, checkpoint: true}
  - {name: laid-out, agent: Hephaestus, type: email-html, assembly: llm, depends_on: [copy]}
  - {name: archive, agent: Hestia, depends_on: [email, sign-off], checkpoint: true}
  - {name: offered, agent: Apollo, tone: urgent}
  - {name: rejected, agent: Apollo, checkpoint: true}
  - {name: half-approved, agent: Apollo, approvers: [legal, brand]}
