label: Blog copy
noun: a blog post
traits: [article]
deliverable: blog-post
fields:
  title: {ask: the post's title, small: 8 words, required: true}
  description: {ask: "for search results, at most 155 characters", small: one short sentence}
  body:
    ask: the post, with second-level headings and without its title
    small: two opening sentences about the reader's problem
  sections:
    small:
      ask: benefits, each with a heading and a text of two sentences
      count: [2, 2]
      each: [heading, text]
      grows: true
