<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
{% from "word/text.xml" import paragraph, run, words, details, source_name, link %}
{% set is_landscape = blocks | selectattr("kind", "eq", "table") | map(attribute="header") | map("length") | select("gt", 7) | list %}
{% set page = (16838, 11906) if is_landscape else (11906, 16838) %}
{% set margin = 1360 %}

{% macro footnote(s, n=0) %}
<w:r><w:rPr><w:rStyle w:val="FootnoteReference"/></w:rPr><w:footnoteReference w:id="{{ footnotes.add((s, n)) }}"/></w:r>
{% endmacro %}

{# A mark comes first, since a raised number after "MWh" or "2018" would read as a power. #}
{% macro cite(s) %}
  {{ run("\u00a0", s.direction) if s.to }}
  {% if s.is_reasoning %}
    {{ run("†", s.direction, "Mark") }}
    {{ footnote(s) if premises[s.to] or s.calculation }}
  {% else %}
    {% for n in s.numbers %}{{ run("[" ~ n ~ "]", s.direction, "Mark") }}{{ footnote(s, n) }}{% endfor %}
  {% endif %}
  {% if s.sign %}{{ run(" " ~ s.sign, s.direction, "Aside" if s.verdict == "supported" else "Warning") }}{% endif %}
  {% for remark in (s.warning, s.reason) | select %}{{ run(" (" ~ remark ~ ")", s.direction, "Warning") }}{% endfor %}
{% endmacro %}

{% macro prose(sentences, style="") %}
  {% for s in sentences %}
    {{ words(s.runs, s.direction, "Strong" if s.is_bold else style) }}{{ cite(s) }}{{ run(s.stop, s.direction, style) }}{{ run(" ", s.direction) if not loop.last }}
  {% endfor %}
{% endmacro %}

{% macro line(style, text, direction) %}
  {% if text %}{% call paragraph(style, direction) %}{{ run(text, direction) }}{% endcall %}{% endif %}
{% endmacro %}

{% macro table(block) %}
{% set rows = ([block.header] + block.rows) | select | list %}
{% set width = (page[0] - 2 * margin) // rows[0] | length %}
<w:tbl>
  <w:tblPr><w:tblStyle w:val="Table"/>{% if block.direction == "rtl" %}<w:bidiVisual/>{% endif %}<w:tblW w:w="5000" w:type="pct"/></w:tblPr>
  <w:tblGrid>{% for _ in rows[0] %}<w:gridCol w:w="{{ width }}"/>{% endfor %}</w:tblGrid>
  {% for row in rows %}
  {% set is_header = loop.first and block.header %}
  <w:tr>
    {% if is_header %}<w:trPr><w:tblHeader/></w:trPr>{% endif %}
    {% for cell in row %}
    <w:tc>{% call paragraph("TableText", block.direction, keep=is_header) %}
      {% set style = "Strong" if is_header else "" %}
      {{ run(cell, block.direction, style) if cell is string else prose([cell], style) }}
    {% endcall %}</w:tc>
    {% endfor %}
  </w:tr>
  {% endfor %}
</w:tbl>
{# Word joins two tables that touch. #}
<w:p><w:pPr><w:spacing w:after="0" w:line="120" w:lineRule="exact"/></w:pPr></w:p>
{% endmacro %}

{% macro code(tokens, depth) %}
  {% call paragraph("Code", "ltr", depth, keep=true) %}
    {% for text, kind in tokens %}{{ run(text, "ltr", kind) }}{% endfor %}
  {% endcall %}
{% endmacro %}

{% macro quotation(block) %}
  {% for part in block.parts %}
    {% if part.kind == "table" %}{{ table(part) }}
    {% elif part.kind == "code" %}{{ code([(part.text, "")], 1) }}
    {% else %}{{ line("Quote", part.text, part.direction) }}{% endif %}
  {% else %}
    {% call paragraph("Quote", block.direction, keep=block.place) %}{{ prose(block.sentences) }}{% endcall %}
  {% endfor %}
  {% if block.parts or block.place %}
    {% call paragraph("Caption", block.direction, 1) %}
      {{ details(block.place, block.direction, "") }}{{ cite(block.sentences[0]) if block.parts }}
    {% endcall %}
  {% endif %}
{% endmacro %}

{# Word counts the items itself, so one that does not follow on begins a new count. #}
{% macro listing(block, depth) %}
  {% set count = namespace() %}
  {% for entry in block.entries %}
    {% if loop.first or entry.number != loop.previtem.number + 1 %}
      {% set count.id = lists.add((block.is_numbered, depth - 1, entry.number)) %}
    {% endif %}
    {% call paragraph("ListParagraph", block.direction, depth, count.id) %}{{ prose(entry.blocks[0].sentences) }}{% endcall %}
    {{ draw(entry.blocks[1:], depth) }}
  {% endfor %}
{% endmacro %}

{% macro draw(blocks, depth=0) %}
{% for block in blocks %}
  {% if block.kind == "heading" %}
    {% call paragraph("Heading" ~ (block.level - 1), block.direction) %}{{ words(block.runs, block.direction) }}{% endcall %}
  {% elif block.kind == "paragraph" %}
    {% call paragraph("Normal", block.direction, depth) %}{{ prose(block.sentences) }}{% endcall %}
  {% elif block.kind == "list" %}
    {{ listing(block, [depth + 1, 9] | min) }}
  {% elif block.kind == "quote" %}
    {{ quotation(block) }}
  {% elif block.kind == "table" %}
    {{ table(block) }}
  {% else %}
    {{ code(block.tokens, depth) }}
    {% call paragraph("Caption", direction, depth) %}
      {{ run(block.caption[0] | trim, direction) }}{{ cite(block.evidence) }}{{ run(block.caption[1], direction) }}
    {% endcall %}
  {% endif %}
{% endfor %}
{% endmacro %}

{% macro summary() %}
  {% for verdict in verdicts %}{{ line("Caption", verdict.sign ~ " " ~ verdict.meaning ~ ": " ~ verdict.count, direction) }}{% endfor %}
  {{ line("Caption", labels.legend, direction) if inferences }}
{% endmacro %}

<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships">
<w:body>
{{ line("Title", title.text, title.direction) }}
{{ line("Subtitle", goal.text, goal.direction) }}
{% call paragraph("Caption", direction) %}
  {% if date %}{{ run(date) }}{{ run(" · ", direction) }}{% endif %}{{ run(facts | join(" · "), direction) }}
{% endcall %}
{{ line("Notice", notice.text, notice.direction) }}
{{ summary() if is_audit }}
{{ draw(blocks) }}
{{ line("Heading1", sources_heading, direction) if sources }}
{% for source in sources %}
  {% call paragraph("Bibliography", direction) %}
    {{ run("[" ~ source.n ~ "]\t", direction) }}{{ source_name(source, direction) }}{{ details(source.details, direction) }}
    {% if source.link %}{{ run("\n") }}{{ link(source.link, document_links.add(source.link)) }}{% endif %}
  {% endcall %}
{% endfor %}
{{ summary() if not is_audit }}
<w:sectPr>
  <w:footerReference w:type="default" r:id="footer"/>
  <w:pgSz w:w="{{ page[0] }}" w:h="{{ page[1] }}" w:orient="{{ 'landscape' if is_landscape else 'portrait' }}"/>
  <w:pgMar w:top="{{ margin }}" w:right="{{ margin }}" w:bottom="{{ margin }}" w:left="{{ margin }}" w:header="680" w:footer="680" w:gutter="0"/>
  {% if direction == "rtl" %}<w:bidi/>{% endif %}
</w:sectPr>
</w:body>
</w:document>
