label: Email
builder: prose
template: email-basic
formats: [html]
traits: [email, letter]
caption: email
