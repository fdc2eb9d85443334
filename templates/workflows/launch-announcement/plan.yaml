# What to make from brief.md, step by step. After a change, `embercore build` redoes only what it affects.
name: NAME
description: A launch email and a blog post

steps:
  # Apollo writes copy into drafts/, where you can edit it. A checkpoint
  # holds back whatever builds on that copy until you approve it.
  - name: email-copy
    agent: Apollo
    type: email
    prompt: Announce the launch. Lead with what the reader gains.
    tone: casual  # or professional, playful, urgent, inspirational, or your own words
    constraints: {max_words: 150}
    checkpoint: true

  - name: blog-copy
    agent: Apollo
    type: blog
    prompt: Describe the reader's problem, then show how the product solves it.
    constraints: {max_words: 400}
    checkpoint: true

  # Hephaestus turns approved copy into files in out/. It calls no model.
  - name: email
    agent: Hephaestus
    type: email-html
    depends_on: [email-copy]

  - name: blog
    agent: Hephaestus
    type: blog-post
    depends_on: [blog-copy]
    outputs: [blog.md, blog.html]

  # For social posts too, remove the "# " from the lines below.
  # - name: post
  #   agent: Apollo
  #   type: social
  #   for_each: {platform: [x, linkedin]}
  #   prompt: Announce the launch.
  #   checkpoint: true
  # - name: social
  #   agent: Hephaestus
  #   type: social-pack
  #   depends_on: [post]
