// Everything from the report is a string in `report`; a string is shown and never evaluated.
#let report = json(bytes(sys.inputs.report))
#let labels = report.labels
#let (accent, muted, rule) = (rgb("#0f6364"), rgb("#6b655a"), rgb("#d9d3c5"))
#let (doubt, bad) = (rgb("#8a5a00"), rgb("#b0322a"))
#let tones = (supported: muted, matched: doubt, unchecked: doubt, unsupported: bad)
#let directions = (ltr: ltr, rtl: rtl)
#let language = lower(report.language.split("-").first())

#set document(title: report.title.text, author: "Scout")
#set text(
  font: ("Libertinus Serif", ..report.fonts),
  size: 10.5pt,
  fill: rgb("#22201c"),
  lang: if language.len() in (2, 3) { language } else { "en" },
  dir: directions.at(report.direction),
)
#set par(leading: 0.66em, spacing: 1.05em, linebreaks: "optimized")
#set page(
  paper: "a4",
  margin: (x: 28mm, top: 24mm, bottom: 26mm),
  footer: context align(center, text(size: 9pt, fill: muted, counter(page).display())),
)
#set list(indent: 0.3em, body-indent: 0.7em, spacing: 0.9em, marker: text(fill: muted)[•])
#set enum(indent: 0.3em, body-indent: 0.7em, spacing: 0.9em)
#show heading: set text(size: 11pt, weight: "semibold")
#show heading: set block(above: 1.6em, below: 0.8em)
#show heading.where(level: 1): set text(size: 13.5pt)
#show heading.where(level: 2): set text(size: 11.5pt)
// A hash in an address can be longer than a line, so it may break anywhere.
#show regex("[0-9A-Za-z%_=+]{32,}"): long => long.text.clusters().map(box).join(h(0pt))

// Text

#let small(body) = text(size: 9pt, fill: muted, body)
// Captions and quotes are tagged as such, for screen readers and for `scout verify`.
#show figure.caption: it => it.body
#show quote: it => it.body
#show title: it => it.body
#let caption(body) = figure.caption(body)
#let directed(direction, body) = block(width: 100%, {
  set text(dir: directions.at(direction))
  set align(start)
  body
})
// Unicode's isolates, which a page that reads from left to right throughout does without.
#let isolated(direction, body) = context {
  if direction == "ltr" and text.dir == ltr { return body }
  (if direction == "rtl" { "\u{2067}" } else { "\u{2066}" }) + body + "\u{2069}"
}
#let details(parts) = parts.map(part => isolated(part.direction, part.text)).join(" · ")
#let words(runs) = [#for (run, is-code) in runs {
  if is-code { isolated("ltr", raw(run)) } else { run }
}]
#let linked(address, body) = if address == "" { body } else { link(address, body) }

// Brackets, since a bare raised number after "MWh" or "2018" would read as a power.
#let cite(s, is-raised: true) = {
  let (symbol, numbers) = if s.mark == none { ("", ()) } else { (s.mark.symbol, s.mark.numbers) }
  let signs = s.sign + symbol
  if signs == "" and numbers == () { return }
  let gap = if symbol != "" { "\u{202f}" }
  let shown = if numbers == () { signs } else { "[" + signs + gap + numbers.map(str).join(",\u{202f}") + "]" }
  let tone = if symbol == "‡" { doubt } else { tones.at(s.verdict, default: muted) }
  let mark = text(fill: tone, isolated("ltr", shown))
  if is-raised { mark = "\u{2060}" + super(typographic: false, size: 0.7em, baseline: -0.32em, mark) }
  if s.mark == none or s.mark.to == "" { mark } else { link(label(s.mark.to), mark) }
}
#let remarks(s) = {
  set text(size: 0.85em)
  if s.warning != "" { text(fill: bad, " (" + s.warning + ")") }
  if s.reason != "" { text(fill: tones.at(s.verdict, default: muted), " (" + s.reason + ")") }
}
#let sentence(s) = isolated(s.direction, {
  s.phrases.map(said => if said.is_bold { strong(words(said.runs)) } else { words(said.runs) }).join(" ")
  cite(s) + remarks(s)
})
#let prose(sentences) = [#sentences.map(sentence).join(" ")]

// Blocks

#let barred(direction, body) = directed(direction, {
  let side = if direction == "rtl" { "right" } else { "left" }
  block(width: 100%, stroke: ((side): 1pt + rule), inset: ((side): 0.9em, y: 0.25em), body)
})
#let ruled(header, rows, columns) = {
  set text(size: if columns.len() > 5 { 8pt } else { 9.2pt }, hyphenate: columns.len() > 4)
  set par(leading: 0.5em)
  table(
    columns: columns.map(column => column.share * 99.9%),
    align: columns.map(column => if column.is_numeric { end } else { start }),
    inset: (x: 0.45em, y: 0.55em),
    stroke: (_, y) => if y > 0 { (top: 0.4pt + rule) },
    table.hline(stroke: 0.9pt),
    ..if header != () { (table.header(..header.map(strong)), table.hline(stroke: 0.5pt)) },
    ..rows.flatten(),
    table.hline(stroke: 0.9pt),
  )
}
#let listing(tokens) = block(width: 100%, fill: rgb("#f5f2ea"), inset: 0.8em, below: 0.6em, {
  set par(leading: 0.5em)
  set text(size: 0.93em)
  directed("ltr", for (token, kind) in tokens {
    set text(fill: rgb(report.colours.at(kind, default: "22201c")))
    raw(token, tab-size: 4)
  })
})
#let quoted(parts) = for part in parts {
  if part.kind == "table" {
    directed(part.direction, ruled(part.header, part.rows, part.columns))
  } else if part.kind == "code" {
    listing(((part.text, ""),))
  } else {
    directed(part.direction, part.text)
  }
}
#let quotation(part) = barred(part.direction, quote(block: true, {
  set block(spacing: 0.7em)
  if part.parts == () {
    block(sticky: part.place != (), prose(part.sentences))
  } else {
    quoted(part.parts)
    small(cite(part.sentences.first(), is-raised: false)) + remarks(part.sentences.first()) + " "
  }
  if part.place != () { caption(small(details(part.place))) }
}))
#let grid-of(part) = {
  let drawn = ruled(part.header.map(sentence), part.rows.map(row => row.map(sentence)), part.columns)
  let origin = if part.caption != none { block(above: 0.6em, caption(small(sentence(part.caption)))) }
  let drawn = directed(part.direction, drawn + origin)
  if part.header.len() > 9 {
    page(flipped: true, margin: 18mm, drawn)
  } else {
    block(above: 1.5em, below: 1.5em, pad(x: if part.header.len() > 5 { -18mm } else { 0mm }, drawn))
  }
}
#let charts = report.blocks.filter(part => part.kind == "chart")
#let chart(part) = block(breakable: false, above: 1.5em, below: 1.5em, {
  let index = charts.position(other => other == part)
  let file = "chart-" + str(index + 1) + ".xlsx"
  let kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
  pdf.attach(file, relationship: "data", mime-type: kind, description: part.description)
  directed(part.title.direction, caption(text(size: 10pt, weight: "semibold", sentence(part.title))))
  let drawing = report.charts.at(index)
  block(above: 0.6em, layout(room => {
    let pixel = room.width / drawing.width
    set text(size: 12 * pixel, dir: ltr, top-edge: "baseline", fill: rgb("#4a463e"))
    image(bytes(drawing.shapes), format: "svg", width: 100%, alt: part.description)
    for (words, x, y, anchor) in drawing.words {
      let back = measure(text(size: 12 * pixel, words)).width * (start: 0, middle: 0.5, end: 1).at(anchor)
      place(top + left, dx: x * pixel - back, dy: y * pixel, pdf.artifact(words))
    }
  }))
})
#let draw(blocks) = for part in blocks {
  if part.kind == "heading" {
    set text(dir: directions.at(part.direction))
    heading(level: calc.max(part.level - 1, 1), words(part.runs))
  } else if part.kind == "table" {
    grid-of(part)
  } else if part.kind == "chart" {
    chart(part)
  } else if part.kind == "code" {
    listing(part.tokens)
    let (before, after) = part.caption
    let words = before + cite(part.evidence, is-raised: false) + after + remarks(part.evidence)
    block(above: 0.6em, caption(small(words)))
  } else if part.kind == "list" and part.is_numbered {
    directed(part.direction, enum(..part.entries.map(e => enum.item(e.number, draw(e.blocks)))))
  } else if part.kind == "list" {
    directed(part.direction, list(..part.entries.map(entry => draw(entry.blocks))))
  } else if part.kind == "quote" {
    quotation(part)
  } else {
    directed(part.direction, par(prose(part.sentences)))
  }
}
#let summary = for verdict in report.verdicts.filter(v => report.is_audit or v.name != "supported") {
  let sign = text(fill: tones.at(verdict.name), verdict.sign)
  par(caption(small[#sign #verdict.meaning #h(1fr) #verdict.count]))
}

// The document

#caption(small(details(((text: report.date, direction: "ltr"),)) + report.facts.map(fact => " · " + fact).join() + " "))
#block(above: 1em, below: 1em, directed(report.title.direction, {
  set par(leading: 0.5em)
  title(text(size: 21pt, weight: "semibold", report.title.text))
}))
#if report.is_audit { summary }
#line(length: 100%, stroke: 0.6pt)
#for notice in report.notices {
  let words = directed(notice.direction, caption(text(size: 9.5pt, notice.text)))
  block(width: 100%, fill: rgb("#faf2d7"), inset: 0.7em, words)
}

#draw(report.blocks)

#if report.sources != () { heading(labels.sources) }
#set text(size: 9.2pt)
#set par(leading: 0.55em, spacing: 0.8em)
#for source in report.sources {
  let name = {
    linked(source.link, text(weight: "semibold", details((source.title,))))
    for caveat in source.caveats { small(" · " + text(fill: bad, weight: "bold", caveat)) }
    let about = source.places + source.details
    if about != () { small(" · " + details(about)) }
    if source.link != "" {
      " "
      link(source.link, text(size: 8.2pt, fill: accent, isolated("ltr", source.link)))
    }
  }
  let entry = grid(columns: (2em, 1fr), text(fill: muted, str(source.n)), name)
  [#block(above: 0.75em, breakable: false, entry)#label("source-" + str(source.n))]
}
#v(0.4em)
#if report.has_reasoning { par(caption(small(labels.legend))) }
#if not report.is_audit { summary }

// The appendix

#if report.citations == "full" and report.sources != () {
  pagebreak(weak: true)
  heading(labels.quotes)
}
#for source in report.sources.filter(source => source.excerpts != ()) {
  heading(level: 3, "[" + str(source.n) + "] " + details((source.title,)))
  for excerpt in source.excerpts {
    let body = barred(excerpt.parts.first().direction, {
      set block(spacing: 0.6em)
      quoted(excerpt.parts)
      if excerpt.place != () { linked(excerpt.link, small(details(excerpt.place))) } else if excerpt.link != "" {
        link(excerpt.link, small(labels.in_source))
      }
    })
    [#block(above: 1em, body)#label(excerpt.anchor)]
  }
}
#if report.workings != () { heading(labels.calculation) }
#for working in report.workings {
  let origin(n) = if n == 0 { " (" + labels.assumed + ")" } else { " [" + str(n) + "]" }
  block(above: 1.1em, breakable: false, {
    directed(working.statement.direction, working.statement.text)
    barred("ltr", (strong(working.sum), ..working.inputs.map(((words, n)) => words + small(origin(n)))).join(linebreak()))
  })
}
#if report.citations == "full" and charts != () {
  heading(labels.data)
  for part in charts {
    block(sticky: true, above: 1.4em, strong(sentence(part.title)))
    grid-of(part.data)
  }
}
