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
  size: 11pt,
  fill: rgb("#22201c"),
  lang: if language.len() in (2, 3) { language } else { "en" },
  dir: directions.at(report.direction),
)
#set par(leading: 0.72em, spacing: 1.15em, linebreaks: "optimized")
#set page(
  paper: "a4",
  margin: (x: 30mm, top: 28mm, bottom: 30mm),
  footer: context align(center, text(size: 9pt, fill: muted, counter(page).display())),
)
#set list(indent: 0.3em, body-indent: 0.7em, spacing: 0.9em, marker: text(fill: muted)[•])
#set enum(indent: 0.3em, body-indent: 0.7em, spacing: 0.9em)
#show heading: set text(size: 11pt, weight: "semibold")
#show heading: set block(above: 1.8em, below: 0.9em)
#show heading.where(level: 1): set text(size: 14pt)
#show heading.where(level: 2): set text(size: 12pt)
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

#let inferences = report.inferences.filter(inference => inference.premises != ())
#let anchors = {
  let own(source) = ("source-" + str(source.n), ..source.excerpts.map(excerpt => excerpt.anchor))
  (report.sources.map(own).flatten() + inferences.map(i => i.anchor)).map(a => (a, true)).to-dict()
}
// Brackets, since a raised number after "MWh" or "2018" would read as a power.
#let cite(s) = {
  let inside = s.sign + if s.is_reasoning { "†" } else { s.numbers.map(str).join(", ") }
  if inside == "" { return }
  let mark = isolated("ltr", if inside == "†" { inside } else { "[" + inside + "]" })
  let mark = if inside == "†" { text(fill: accent, mark) } else {
    text(size: 0.85em, fill: tones.at(s.verdict, default: muted), mark)
  }
  if s.to not in anchors { mark } else { link(label(s.to), mark) }
}
#let remarks(s) = {
  set text(size: 0.85em)
  if s.warning != "" { text(fill: bad, " (" + s.warning + ")") }
  if s.calculation != "" { " " + text(fill: muted, isolated("ltr", "(" + s.calculation + ")")) }
  if s.reason != "" { text(fill: tones.at(s.verdict, default: muted), " (" + s.reason + ")") }
}
#let sentence(s) = isolated(s.direction, {
  if s.is_bold { strong(words(s.runs)) } else { words(s.runs) }
  if s.to != "" or s.sign != "" { sym.space.nobreak + cite(s) }
  remarks(s)
  s.stop
})
#let prose(sentences) = [#sentences.map(sentence).join(" ")]

// Blocks

#let barred(direction, body) = directed(direction, {
  let side = if direction == "rtl" { "right" } else { "left" }
  block(width: 100%, stroke: ((side): 1pt + rule), inset: ((side): 0.9em, y: 0.25em), body)
})
#let ruled(header, rows) = {
  let columns = calc.max(header.len(), ..rows.map(row => row.len()))
  set text(size: if columns > 5 { 8pt } else { 9.5pt }, hyphenate: columns > 4)
  set par(leading: 0.55em)
  table(
    columns: (1fr,) * columns,
    inset: (x: 0.4em, y: 0.65em),
    stroke: (_, y) => if y > 1 { (top: 0.4pt + rule) },
    table.header(table.hline(stroke: 0.9pt), ..header.map(strong), table.hline(stroke: 0.5pt)),
    ..rows.flatten(),
    table.hline(stroke: 0.9pt),
  )
}
#let listing(tokens) = block(width: 100%, fill: rgb("#f5f2ea"), inset: 0.8em, below: 0.6em, {
  set par(leading: 0.55em)
  directed("ltr", for (token, kind) in tokens {
    set text(fill: rgb(report.colours.at(kind, default: "22201c")))
    raw(token, tab-size: 4)
  })
})
#let quoted(parts) = for part in parts {
  if part.kind == "table" {
    directed(part.direction, ruled(part.header, part.rows))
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
    cite(part.sentences.first()) + remarks(part.sentences.first()) + " "
  }
  if part.place != () { caption(small(details(part.place))) }
}))
#let grid-of(part) = {
  let drawn = ruled(part.header.map(sentence), part.rows.map(row => row.map(sentence)))
  let drawn = directed(part.direction, drawn)
  if part.header.len() > 9 {
    page(flipped: true, margin: 18mm, drawn)
  } else {
    block(above: 1.5em, below: 1.5em, pad(x: if part.header.len() > 5 { -18mm } else { 0mm }, drawn))
  }
}
#let draw(blocks) = for part in blocks {
  if part.kind == "heading" {
    set text(dir: directions.at(part.direction))
    heading(level: calc.max(part.level - 1, 1), words(part.runs))
  } else if part.kind == "table" {
    grid-of(part)
  } else if part.kind == "code" {
    listing(part.tokens)
    let (before, after) = part.caption
    let words = before + cite(part.evidence) + after + remarks(part.evidence)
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
#let summary = for verdict in report.verdicts {
  let sign = text(fill: tones.at(verdict.name), verdict.sign)
  par(caption(small[#sign #verdict.meaning #h(1fr) #verdict.count]))
}

// The document

#caption[
  #text(size: 9pt, tracking: 0.1em, fill: accent, weight: "semibold")[SCOUT]
  #h(1fr) #small(isolated("ltr", report.date))
]

#block(above: 2em, below: 1.5em, directed(report.title.direction, {
  set par(leading: 0.5em)
  title(text(size: 24pt, weight: "semibold", report.title.text))
}))
#if report.goal.text != "" {
  let goal = text(size: 12pt, style: "italic", fill: muted, report.goal.text)
  directed(report.goal.direction, caption(goal))
}

#caption(small(report.facts.join(" · ")))
#if report.is_audit { summary }
#line(length: 100%, stroke: 0.6pt)
#if report.notice.text != "" {
  let notice = directed(report.notice.direction, caption(text(size: 10pt, report.notice.text)))
  block(width: 100%, fill: rgb("#faf2d7"), inset: 0.9em, notice)
}
#v(0.4em)

#draw(report.blocks)

#v(1em)
#if report.sources != () { heading(report.sources_heading) }

#set text(size: 9.5pt)
#set par(leading: 0.6em, spacing: 0.9em)
#for source in report.sources {
  let name = {
    linked(source.link, text(size: 10.5pt, weight: "semibold", details((source.title,))))
    linebreak()
    for caveat in source.caveats { small(text(fill: bad, weight: "bold", caveat) + " · ") }
    small(details(source.details))
    if source.link != "" {
      linebreak()
      link(source.link, text(size: 8.5pt, fill: accent, isolated("ltr", source.link)))
    }
  }
  let number = text(size: 10.5pt, weight: "semibold", fill: accent, str(source.n))
  let head = block(above: 1.7em, sticky: true, grid(columns: (2em, 1fr), number, name))
  [#head#label("source-" + str(source.n))]
  for excerpt in source.excerpts {
    let body = barred(excerpt.parts.first().direction, {
      set block(spacing: 0.7em)
      quoted(excerpt.parts)
      small(details(excerpt.place))
      if excerpt.link != "" {
        h(0.8em, weak: true)
        link(excerpt.link, text(size: 8.5pt, fill: accent, labels.in_source))
      }
    })
    [#grid(columns: (2em, 1fr), [], body)#label(excerpt.anchor)]
  }
}

#if report.inferences != () {
  heading(labels.reasoning)
  block(sticky: inferences != (), small(labels.legend))
}
#for inference in inferences {
  let s = inference.conclusion
  let body = directed(s.direction, {
    par("† " + words(s.runs) + remarks(s) + s.stop)
    text(fill: muted, list(spacing: 0.6em, ..inference.premises.map(sentence)))
  })
  [#block(above: 1.4em, body)#label(inference.anchor)]
}

#if not report.is_audit {
  v(1em)
  line(length: 100%, stroke: 0.4pt + rule)
  summary
}
