// Everything from the report is a string in `report`; a string is shown and never evaluated.
#let report = json(bytes(sys.inputs.report))
#let (accent, muted, rule) = (rgb("#0f6364"), rgb("#6b655a"), rgb("#d9d3c5"))
#let tones = (
  supported: accent,
  matched: rgb("#8a5a00"),
  unchecked: rgb("#8a5a00"),
  unsupported: rgb("#b0322a"),
)
#let small(body) = text(size: 9pt, fill: muted, body)
#let spaced(body) = text(size: 9pt, tracking: 0.1em, upper(body))

#set document(title: report.title, author: "Scout")
#set text(
  font: ("Libertinus Serif", ..report.devanagari),
  size: 11pt,
  fill: rgb("#22201c"),
  dir: if report.direction == "rtl" { rtl } else { ltr },
)
#set par(leading: 0.72em, spacing: 1.15em, linebreaks: "optimized")
#set page(
  paper: "a4",
  margin: (x: 34mm, top: 28mm, bottom: 30mm),
  footer: context align(center, small(counter(page).display())),
)
#set list(indent: 0.3em, body-indent: 0.7em, spacing: 0.9em, marker: text(fill: muted)[•])
#set enum(indent: 0.3em, body-indent: 0.7em, spacing: 0.9em)
#show heading: set text(size: 11pt, weight: "semibold")
#show heading: set block(above: 1.8em, below: 0.9em)
#show heading.where(level: 1): set text(size: 14pt)
// A hash in an address can be longer than a line, so it may break anywhere.
#show regex("[0-9A-Za-z%_=+]{32,}"): long => long.text.clusters().map(box).join(h(0pt))

#let words(runs) = for (run, code) in runs { if code { raw(run) } else { run } }
// Brackets, since a raised number after "MWh" or "2018" would read as a power.
#let cite(s) = {
  let marks = s.marks.map(mark => link(label(mark.to), str(mark.n))).join(", ")
  let doubt = report.verdicts.find(v => v.name == s.verdict and v.name != "supported")
  let inside = if doubt != none { doubt.sign } + marks
  sym.space.nobreak + text(size: 0.85em, fill: tones.at(s.verdict), "[" + inside + "]")
}
#let sentence(s) = words(s.runs) + if s.marks != () { cite(s) } + s.stop + {
  if s.calculation != "" { footnote(numbering: "a", small(" " + s.calculation)) }
}
#let prose(sentences) = [#sentences.map(sentence).join(" ")]
#let quoted(body) = block(stroke: (left: 1pt + rule), inset: (left: 0.9em, y: 0.25em), body)
#let ruled(header, rows) = block(above: 1.5em, below: 1.5em, {
  set text(size: if header.len() > 5 { 8pt } else { 9.5pt }, hyphenate: header.len() > 4)
  set par(leading: 0.55em)
  table(
    columns: (1fr,) * header.len(),
    inset: (left: 0pt, right: 0.8em, y: 0.65em),
    stroke: (_, y) => if y > 1 { (top: 0.4pt + rule) },
    table.header(
      table.hline(stroke: 0.9pt),
      ..header.map(cell => strong[#words(cell)]),
      table.hline(stroke: 0.5pt),
    ),
    ..rows.flatten().map(cell => [#sentence(cell)]),
    table.hline(stroke: 0.9pt),
  )
})

#spaced(text(fill: accent, weight: "semibold")[Scout]) #h(1fr) #spaced(small(report.date))

#block(above: 2em, below: 1.5em, text(size: 24pt, weight: "semibold", {
  set par(leading: 0.5em)
  report.title
}))
#if report.goal != "" { par(text(size: 12pt, style: "italic", fill: muted, report.goal)) }

#small(report.facts.join(" · "))
#line(length: 100%, stroke: 0.6pt)
#if report.notice != "" {
  block(width: 100%, fill: rgb("#faf2d7"), inset: 0.9em, text(size: 10pt, report.notice))
}
#v(0.4em)

#for part in report.blocks {
  if part.kind == "heading" {
    heading(level: part.level - 1, [#words(part.runs)])
  } else if part.kind == "table" {
    ruled(part.header, part.rows)
  } else if part.kind == "bullet" {
    list(..part.entries.map(prose))
  } else if part.kind == "numbered" {
    enum(..part.entries.map(prose))
  } else {
    for entry in part.entries { (if part.kind == "quote" { quoted } else { par })(prose(entry)) }
  }
}

#v(1em)
#heading(report.sources_heading)

#set text(size: 9.5pt)
#set par(leading: 0.6em, spacing: 0.9em)
#let linked(address, body) = if address == "" { body } else { link(address, body) }
#for source in report.sources {
  let name = [
    #linked(source.link, text(size: 10.5pt, weight: "semibold", source.title)) \
    #small(source.about)
    #if source.link != "" [\ #link(source.link, text(size: 8.5pt, fill: accent, source.link))]
  ]
  let number = text(size: 10.5pt, weight: "semibold", fill: accent, str(source.n))
  let head = block(above: 1.7em, sticky: true, grid(columns: (2em, 1fr), number, name))
  [#head#label("source-" + str(source.n))]
  for quote in source.quotes {
    let place = if quote.place != "" [ #h(0.4em) #small(emph(quote.place))]
    [#pad(left: 2em, quoted(linked(quote.link, quote.text) + place))#label(quote.anchor)]
  }
}

#v(1em)
#line(length: 100%, stroke: 0.4pt + rule)
#for verdict in report.verdicts {
  let sign = if verdict.name != "supported" { text(fill: tones.at(verdict.name), verdict.sign + " ") }
  let count = str(verdict.count) + if verdict.count == 1 { " statement" } else { " statements" }
  par(small[#sign#verdict.meaning #h(1fr) #count])
}
