label: Blog post
builder: prose
template: blog-standard
formats: [markdown]
traits: [site-post]
caption: blog
