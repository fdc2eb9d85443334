label: Headlines
noun: headlines
traits: [headlines]
fields:
  body:
    ask: the headlines, one in each item
    count: [1, 50]
    small: {ask: 5 headlines of 6 words each, count: [5, 5]}
