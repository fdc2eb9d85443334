// An image card. One point is one pixel. All words arrive as JSON, so none is read as markup.
#let card = json(bytes(sys.inputs.card))
#let colour = card.colours.pairs().map(((name, hex)) => (name, rgb(hex))).to-dict()
#let (is-bold, is-editorial) = (card.theme == "bold", card.theme == "editorial")
#let ink = if is-bold { colour.on_band } else { colour.heading }
#let tight(amount) = if card.is_latin { amount } else { 0em }

#set document(title: "Card")
#set text(font: card.fonts, fill: ink, lang: card.language, dir: if card.is_rtl { rtl } else { ltr }, hyphenate: false, overhang: false)
#set text(top-edge: 0.95em, bottom-edge: -0.35em) if not card.is_latin
#set text(top-edge: 0.76em, bottom-edge: -0.2em) if card.is_latin
#set par(spacing: 0pt)
#set block(spacing: 0pt)

#let label(size, words) = text(font: card.label_fonts, size: size, words)
#let styles = (
  eyebrow: (size, words) => label(calc.min(if is-editorial { 25pt } else { 32pt }, size * 0.5), text(
    weight: 700,
    fill: if is-bold { ink } else { colour.link },
    tracking: tight(if is-editorial { 0.12em } else { 0em }),
    if is-editorial { upper(words) } else { words },
  )),
  headline: (size, words) => text(
    size: size,
    weight: if is-bold { 850 } else if is-editorial { 500 } else { 700 },
    tracking: tight(if is-editorial { -0.018em } else { -0.022em }),
    words,
  ),
  subheadline: (size, words) => text(
    size: calc.min(if card.shape == "link" { 32pt } else { 42pt }, size * 0.6),
    weight: if is-bold { 500 } else { 400 },
    fill: if is-bold { ink } else { colour.muted },
    words,
  ),
)
#let parts = styles.keys().filter(part => card.at(part).text != "")

#let wording(size, width) = stack(spacing: calc.min(30pt, size * 0.34), ..parts.map(part => block(width: width, {
  set text(size: size * if part == "headline" { 1 } else { 0.4 })
  set par(leading: if not card.is_latin { 0.1em } else if part != "headline" { 0.36em } else if is-bold { 0.04em } else { 0.12em })
  styles.at(part)(size, card.at(part).text)
})))

#let widest-word(size) = calc.max(0pt, ..parts.map(part => card.at(part).words.map(word => measure(styles.at(part)(size, word)).width)).flatten())

// The last value from `good` towards `bad` that passes.
#let search(good, bad, passes) = {
  if passes(bad) { return bad }
  for _ in range(9) {
    let middle = (good + bad) / 2
    if passes(middle) { good = middle } else { bad = middle }
  }
  good
}

// As large as fits, then as narrow as keeps the same lines, which evens them out.
#let fitted(width, height, largest) = context {
  let fits(size, width, height) = widest-word(size) <= width and measure(wording(size, width)).height <= height
  let size = search(0.5pt, largest, size => fits(size, width, height))
  let needed = measure(wording(size, width)).height + 0.1pt
  wording(size, search(width, width * 0.55, width => fits(size, width, needed)))
}

#let brand(height, room) = if card.logo != none {
  // A wide logo and a square one should weigh about the same.
  let tall = calc.min(height * calc.min(1.35, calc.sqrt(4 / card.logo.ratio)), room / card.logo.ratio)
  let logo = image(card.logo.file, height: tall, width: tall * card.logo.ratio, fit: "contain")
  if card.logo.plate == "" { logo } else {
    block(fill: rgb(card.logo.plate), inset: (x: 20pt, y: 14pt), radius: if is-editorial { 0pt } else { 14pt }, logo)
  }
} else if card.company_name.text != "" {
  let name(size) = text(size: size, weight: if is-editorial { 600 } else { 800 }, tracking: tight(-0.015em), card.company_name.text)
  context name(search(1pt, height * 0.8, size => measure(name(size)).width <= room))
}

// From the corner where reading starts.
#let at(x, y, body) = place(top + start, dx: if card.is_rtl { -x } else { x }, dy: y, body)
#let disc(x, y, radius, ..look) = at(x - radius, y - radius, circle(radius: radius, ..look))

#let picture(width, height, radius) = {
  let (file, kind) = card.picture
  let edge = if kind == "screenshot" { 1.5pt + colour.line }
  block(width: width, height: height, radius: radius, clip: true, stroke: edge, if kind == "screenshot" {
    let wide = calc.max(width, height * card.picture.ratio)
    place(top + start, block(width: wide, height: wide / card.picture.ratio, image(file, width: wide, height: wide / card.picture.ratio)))
  } else if kind == "photo" {
    image(file, width: width, height: height, fit: "cover")
  } else {
    pad(48pt, image(file, width: width - 96pt, height: height - 96pt, fit: "contain"))
  })
}

#let drawn() = {
  let (width, height) = (card.width * 1pt, card.height * 1pt)
  let (is-wide, has-picture) = (card.shape == "link", card.picture != none)
  let margin = if is-wide { 68pt } else { 88pt }
  // A story's top and bottom lie under the app's own controls.
  let (above, below) = if card.shape == "story" { (250pt, 340pt) } else { (margin, margin) }
  let logo-height = if is-wide { 46pt } else { 58pt }
  // The words keep to one side of this line, and the picture or the ornament to the other.
  let split = if is-wide { width * if has-picture { 0.55 } else if is-editorial { 1 } else { 0.8 } } else if has-picture {
    let natural = if card.picture.kind == "screenshot" { (width - 2 * margin) / card.picture.ratio } else { height }
    let foot = if card.shape == "story" { 260pt } else { 0pt } + if is-editorial { margin * 0.75 } else { -40pt }
    calc.min(height * 0.7, calc.max(height * if card.shape == "square" { 0.55 } else { 0.52 }, height - natural - foot))
  } else if is-editorial { height - below } else { height - calc.max(below + 120pt, height * 0.25) }
  let room = if is-wide { split - margin - if split == width { margin } else { 36pt } } else { width - 2 * margin }
  let (x, y) = if is-wide { (split, 0pt) } else { (0pt, split) }

  set page(width: width, height: height, margin: 0pt, fill: if is-bold { colour.band } else { colour.surface })
  if is-editorial {
    let rule = if has-picture { 0pt } else if is-wide { 28pt } else if card.shape == "story" { 220pt } else { 40pt }
    at(0pt, height - rule, rect(width: width, height: rule, fill: colour.button))
    at(margin, above + logo-height + 32pt, rect(width: room, height: 2pt, fill: ink))
    if has-picture {
      at(x, y, rect(width: width - x, height: height - y, fill: colour.button))
      let inset = if card.picture.kind != "screenshot" { 0pt } else if is-wide { 56pt } else { margin }
      let drop = if is-wide { inset * 2 } else { inset * 0.75 }
      let tall = if inset == 0pt or is-wide { height } else { room / card.picture.ratio }
      at(x + inset, y + drop, picture(width - x - inset * if is-wide { 1 } else { 2 } + 2pt, calc.min(tall, height - y - drop) + 2pt, 0pt))
    }
  } else {
    let unit = if is-wide { width - split } else { height - split }
    if is-bold and has-picture {
      disc(width, height, unit * 1.45, fill: colour.band_shade)
      if is-wide or card.shape == "story" { disc(width, if is-wide { 0pt } else { height }, 380pt, fill: colour.band_button) }
    } else if is-bold {
      disc(width, height, unit * 2.3, fill: colour.band_shade)
      disc(width, height, unit * 0.98, fill: colour.band_button)
    } else if has-picture {
      let lead = if is-wide { (60pt, 0pt) } else { (0pt, 130pt) }
      at(x + lead.at(0), y + lead.at(1), rect(width: width, height: height, fill: colour.button))
    } else {
      // Quarter circles on a grid, down the side or along the foot.
      let count = if is-wide { 3 } else { 4 }
      let cell = if is-wide { height } else { width } / count
      let tiles = ((colour.button, colour.tint, "top-left"), (colour.tint, colour.accent, "bottom-right"), (colour.tint, colour.button, "rest"), (colour.button, colour.tint, "top-right"))
      for row in range(if card.shape == "story" { 2 } else { 1 }) {
        for index in range(count) {
          let (ground, figure, corner) = tiles.at(calc.rem(index + 3 * row, 4))
          let spot = if is-wide { (width - cell, index * cell) } else { (index * cell, height - (row + 1) * cell) }
          at(..spot, block(width: cell, height: cell, fill: ground, rect(width: cell, height: cell, stroke: none, fill: none, inset: 0pt, {
            if corner == "rest" { circle(radius: cell / 2, fill: figure) } else {
              block(width: cell, height: cell, clip: true, place(top + left, dx: if corner.ends-with("left") { 0pt } else { -cell }, dy: if corner.starts-with("top") { 0pt } else { -cell }, circle(radius: cell, fill: figure)))
            }
          })))
        }
      }
    }
    if has-picture {
      let radius = if is-bold { 36pt } else { 18pt }
      let is-whole = card.picture.kind != "screenshot"
      if is-wide {
        at(x, margin, picture(width - x + if is-whole { -margin } else { radius }, height - 2 * margin, radius))
      } else {
        let tall = if is-whole { height - y - margin } else { room / card.picture.ratio }
        at(margin, y, picture(room, calc.min(tall, height), radius))
      }
    }
  }

  at(margin, above, block(height: logo-height, align(horizon, brand(logo-height, calc.min(room - 40pt, 460pt)))))
  let first = above + logo-height + if is-editorial { 76pt } else { 44pt }
  let last = if is-wide { height - below - if is-editorial and not has-picture { 16pt } else { 0pt } } else if has-picture { split - 56pt } else { split - 56pt }
  let largest = if is-wide { 100pt } else { 136pt } * if is-bold or is-editorial { 1.25 } else { 1 } * if has-picture { 0.85 } else if card.headline.text.clusters().len() < 16 { 1.4 } else { 1 }
  at(margin, first, block(width: room, height: last - first, align(start + if is-wide or is-editorial { bottom } else { horizon }, fitted(room, last - first, largest))))
}

// With no shape, only the words are set, to learn whether the fonts have them.
#if card.shape == none {
  wording(10pt, 100%)
  if card.logo == none { text(card.company_name.text) }
} else { drawn() }
