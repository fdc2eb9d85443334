label: Campaign kit
builder: kit
template: kit-cover
formats: [html]
caption: campaign_kit
