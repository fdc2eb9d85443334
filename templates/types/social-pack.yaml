label: Social pack
builder: social
template: social-standard
other_templates: {social-thread: plaintext}
formats: [markdown]
caption: social
