label: Ad copy
noun: an ad
traits: [ad-networks]
deliverable: social-pack
small_order: [headlines, descriptions, meta_headline, body, question]
fields:
  headlines:
    ask: 8 to 12 Google headlines, each {limit}
    count: [3, 15]
    limit: google_headline
    small: {ask: 3 slogans of only 2 or 3 words each, count: [3, 3]}
    required: true
  descriptions:
    ask: 4 Google descriptions, each {limit}
    count: [2, 4]
    limit: google_description
    small: {ask: 2 sentences of only 8 words each, count: [2, 2]}
    required: true
  paths: {ask: "2 words for the link shown, each {limit}, no spaces", count: [0, 2], limit: google_path}
  body: {ask: "Meta's primary text, {limit}", limit: meta_primary_text, small: one sentence of 12 words}
  meta_headline: {ask: "{limit}", limit: meta_headline, small: 4 words}
  meta_description: {ask: "{limit}", limit: meta_description}
  variants: {ask: "two other primary texts as short, each with a short label", count: [0, 5], each: [label, text]}
  question: {small: a short question for the reader}
