label: One-pager
builder: prose             # fills a template with the copy
template: one-pager
formats: [html]
