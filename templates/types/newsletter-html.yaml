label: Newsletter
builder: prose
template: newsletter-standard
formats: [html]
traits: [email, digest]
caption: newsletter
