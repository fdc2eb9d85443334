name: larder-launch
description: Larder opens to every independent kitchen

steps:
  # One message, agreed first. All the copy builds on it.
  - name: positioning
    agent: Athena
    prompt: Find the one message that matters most, and three points that support it.
    constraints: {max_words: 150}
    checkpoint: true

  - name: email-copy
    agent: Apollo
    type: email
    prompt: Tell the waiting list that Larder is open.
    tone: casual
    audience: Café and restaurant owners who joined the waiting list
    constraints: {max_words: 160, cta_text: Cost your first dish}
    depends_on: [positioning]
    checkpoint: true

  - name: blog-copy
    agent: Apollo
    type: blog
    prompt: Explain why a best seller can stop making money, and introduce Larder.
    constraints: {max_words: 450, keywords: [food cost]}
    depends_on: [positioning]
    checkpoint: true

  - name: landing-copy
    agent: Apollo
    type: landing-page
    prompt: The page that every link leads to.
    context: [notes/faq.md]
    constraints: {cta_text: Start your free trial}
    depends_on: [positioning]
    checkpoint: true

  - name: newsletter-copy
    agent: Apollo
    type: newsletter
    prompt: The launch edition, with one practical costing tip.
    constraints: {max_words: 300}
    depends_on: [positioning]
    checkpoint: true

  - name: post
    agent: Apollo
    type: social
    for_each: {platform: [x, linkedin]}
    prompt: Announce the launch.
    depends_on: [positioning]
    checkpoint: true

  - name: ad-copy
    agent: Apollo
    type: ad
    prompt: Search ads for owners who look for recipe costing.
    constraints: {platform: google}
    depends_on: [positioning]
    checkpoint: true

  # The deliverables. These call no model.
  - name: email
    agent: Hephaestus
    type: email-html
    content:
      cta_url: ${url}
    depends_on: [email-copy]

  - name: blog
    agent: Hephaestus
    type: blog-post
    outputs: [blog.md, blog.html]
    depends_on: [blog-copy]

  - name: landing
    agent: Hephaestus
    type: landing-page
    config: {minify: true}
    depends_on: [landing-copy]

  - name: newsletter
    agent: Hephaestus
    type: newsletter-html
    depends_on: [newsletter-copy]

  - name: social
    agent: Hephaestus
    type: social-pack
    depends_on: [post, ad-copy]

  - name: kit
    agent: Hephaestus
    type: campaign-kit
    depends_on: [email, blog, landing, newsletter, social]
