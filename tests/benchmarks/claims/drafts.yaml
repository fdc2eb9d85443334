# The drafts are the embedded model's own (SmolLM2-1.7B-Instruct). A model labelled each sentence, by its first words,
# before any judge had read it. A sentence that is not listed claims nothing.
tern-blog:
  invented: ["Breakfast is included, along with free bicycles", Tickets are available until]
  supported: [Tern night trains offers, With three departures, Every cabin comes]
tern-email:
  invented: [Imagine waking up]
  supported: [New Night Train, Every cabin has]
tern-landing:
  invented: [Tern night trains are a more]
  supported: [Take the night train, You can arrive, Every cabin has]
