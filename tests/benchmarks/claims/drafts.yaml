# The drafts are by SmolLM2-1.7B-Instruct, or by the model in their name. A model labelled each sentence, by its
# first words, before any judge had read it. A sentence that is not listed claims nothing.
tern-blog:
  invented: ["Breakfast is included, along with free bicycles", Tickets are available until]
  supported: [Tern night trains offers, With three departures, Every cabin comes]
tern-email:
  invented: [Imagine waking up]
  supported: [New Night Train, Every cabin has]
tern-landing:
  invented: [Tern night trains are a more]
  supported: [Take the night train, You can arrive, Every cabin has]
kiln-email:
  supported:
    [New Saturday Class, Discover the joy, Let your creativity, Our beginner's class, By the end, "Plus, you'll",
     What's more, Our kilns, It costs]
kiln-social:
  supported: [April 12th, Make two bowls, Join us, Learn to make]
kiln-social-smollm3:
  invented: [Saturday class from, Three hours of, Meet every]
  supported: [Join us]
