label: Image card
builder: card
formats: [png]
