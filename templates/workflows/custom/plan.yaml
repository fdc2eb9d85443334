# Write your own steps here, or leave this file as it is and have Athena replace it: embercore plan
name: NAME

steps:
  # Athena does research and strategy. Apollo writes copy: blog, email, social,
  # headline, ad, landing-page or newsletter. With no type, it is free Markdown.
  - name: copy
    agent: Apollo
    prompt: Say what this is, who it is for and why it matters.
    constraints: {max_words: 150}
    checkpoint: true  # hold back whatever builds on this until you approve it

  # Hephaestus assembles approved copy, with no model: email-html, blog-post, social-pack,
  # landing-page, newsletter-html or campaign-kit. With no type, it follows the copy.
  - name: document
    agent: Hephaestus
    depends_on: [copy]
