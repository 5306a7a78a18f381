<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
{% from "word/text.xml" import paragraph, run, words, details, link, bookmark, drawing %}
{% set is_landscape = blocks | selectattr("kind", "eq", "table") | map(attribute="header") | map("length") | select("gt", 7) | list %}
{% set page = (16838, 11906) if is_landscape else (11906, 16838) %}
{% set margin = 1360 %}
{% set width = page[0] - 2 * margin %}

{# Brackets, since a bare raised number after "MWh" or "2018" would read as a power. #}
{% macro cite(s, style="Mark") %}
  {% set gap = "\u00a0" if style == "Mark" else "" %}
  {% if s.mark and s.mark.numbers %}
    {% set inside = [s.mark.symbol, s.mark.numbers | join(",\u00a0")] | select | join("\u00a0") %}
    <w:hyperlink w:anchor="{{ s.mark.to | replace('-', '_') }}">{{ run(gap ~ "[" ~ inside ~ "]", s.direction, style) }}</w:hyperlink>
  {% elif s.mark %}
    {{ run(gap ~ s.mark.symbol, s.direction, style) }}
  {% endif %}
  {% if s.sign %}{{ run(" " ~ s.sign, s.direction, "Aside" if s.verdict == "supported" else "Warning") }}{% endif %}
  {% for remark in (s.warning, s.reason) | select %}{{ run(" (" ~ remark ~ ")", s.direction, "Warning") }}{% endfor %}
{% endmacro %}

{% macro prose(sentences, style="") %}
  {% for s in sentences %}
    {% for said in s.phrases %}
      {{ run(" ", s.direction) if not loop.first }}{{ words(said.runs, s.direction, "Strong" if said.is_bold else style) }}
    {% endfor %}
    {{ cite(s) }}{{ run(" ", s.direction) if not loop.last }}
  {% endfor %}
{% endmacro %}

{% macro line(style, text, direction) %}
  {% if text %}{% call paragraph(style, direction) %}{{ run(text, direction) }}{% endcall %}{% endif %}
{% endmacro %}

{% macro table(block) %}
{% set rows = ([block.header] + block.rows) | select | list %}
<w:tbl>
  <w:tblPr><w:tblStyle w:val="Table"/>{% if block.direction == "rtl" %}<w:bidiVisual/>{% endif %}<w:tblW w:w="{{ (5000 * block.columns | sum(attribute='share')) | int }}" w:type="pct"/><w:tblLayout w:type="fixed"/></w:tblPr>
  <w:tblGrid>{% for column in block.columns %}<w:gridCol w:w="{{ (width * column.share) | int }}"/>{% endfor %}</w:tblGrid>
  {% for row in rows %}
  {% set is_header = loop.first and block.header %}
  <w:tr>
    <w:trPr><w:cantSplit/>{% if is_header %}<w:tblHeader/>{% endif %}</w:trPr>
    {% for cell in row %}
    {% set column = block.columns[loop.index0] %}
    <w:tc><w:tcPr><w:tcW w:w="{{ (width * column.share) | int }}" w:type="dxa"/></w:tcPr>
    {# In a paragraph that reads from right to left, a minus sign would follow its figure. #}
    {% set is_figure = column.is_numeric and not is_header %}
    {% set own = "ltr" if is_figure else block.direction %}
    {% call paragraph("TableText", own, keep=is_header, at_end=column.is_numeric and own == block.direction) %}
      {% set style = "Strong" if is_header else "" %}
      {{ run(cell, own, style) if cell is string else prose([cell], style) }}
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

{% macro quoted(parts) %}
  {% for part in parts %}
    {% if part.kind == "table" %}{{ table(part) }}
    {% elif part.kind == "code" %}{{ code([(part.text, "")], 1) }}
    {% else %}
      {% call paragraph("Quote", part.direction, keep=true) %}{{ run(part.text | replace("\n\n", "\n"), part.direction) }}{% endcall %}
    {% endif %}
  {% endfor %}
{% endmacro %}

{% macro grid(block) %}
  {{ table(block) }}
  {% if block.caption %}{% call paragraph("Caption", block.direction) %}{{ prose([block.caption]) }}{% endcall %}{% endif %}
{% endmacro %}

{% macro chart_title(block) %}
  {% call paragraph("ChartTitle", block.title.direction) %}{{ prose([block.title], "Strong") }}{% endcall %}
{% endmacro %}

{% macro quotation(block) %}
  {% if block.parts %}
    {{ quoted(block.parts) }}
  {% else %}
    {% call paragraph("Quote", block.direction, keep=block.place) %}{{ prose(block.sentences) }}{% endcall %}
  {% endif %}
  {% if block.parts or block.place %}
    {% call paragraph("Caption", block.direction, 1) %}
      {{ details(block.place, block.direction, "") }}{% if block.parts %}{{ run(" ") }}{{ cite(block.sentences[0], "Aside") }}{% endif %}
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
    {{ grid(block) }}
  {% elif block.kind == "chart" %}
    {{ chart_title(block) }}
    {% call paragraph("Normal", "ltr") %}{{ drawing(drawings.add(block), block.description, width, height_of(block)) }}{% endcall %}
  {% else %}
    {{ code(block.tokens, depth) }}
    {% call paragraph("Caption", direction, depth) %}
      {{ run(block.caption[0], direction) }}{{ cite(block.evidence, "Aside") }}{{ run(block.caption[1], direction) }}
    {% endcall %}
  {% endif %}
{% endfor %}
{% endmacro %}

{% macro summary() %}
  {% for verdict in verdicts if is_audit or verdict.name != "supported" %}{{ line("Caption", verdict.sign ~ " " ~ verdict.meaning ~ ": " ~ verdict.count, direction) }}{% endfor %}
  {{ line("Caption", labels.legend, direction) if has_reasoning }}
{% endmacro %}

<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships">
<w:body>
{{ line("Title", title.text, title.direction) }}
{% call paragraph("Subtitle", direction) %}
  {{ run(date) }}{% for fact in facts %}{{ run(" · " ~ fact, direction) }}{% endfor %}
{% endcall %}
{% for notice in notices %}{{ line("Notice", notice.text, notice.direction) }}{% endfor %}
{{ summary() if is_audit }}
{{ draw(blocks) }}
{{ line("Heading1", labels.sources, direction) if sources }}
{% for source in sources %}
  {% call paragraph("Bibliography", direction) %}
    {{ bookmark("source-" ~ source.n, bookmarks.add(source)) }}
    {{ run("[" ~ source.n ~ "]\t", direction) }}{{ run(source.title.text, source.title.direction, "Strong") }}
    {% for caveat in source.caveats %}{{ run(" · " ~ caveat, direction, "Warning") }}{% endfor %}
    {{ details(source.places + source.details, direction) }}
    {% if source.link %}{{ run(" ", direction) }}{{ link(source.link, links.add(source.link)) }}{% endif %}
  {% endcall %}
{% endfor %}
{{ summary() if not is_audit }}

{% for source in sources if source.excerpts %}
  {% if loop.first %}{% call paragraph("Heading1", direction, breaks=true) %}{{ run(labels.quotes, direction) }}{% endcall %}{% endif %}
  {{ line("Heading2", "[" ~ source.n ~ "] " ~ source.title.text, source.title.direction) }}
  {% for excerpt in source.excerpts %}
    {{ bookmark(excerpt.anchor, bookmarks.add(excerpt)) }}{{ quoted(excerpt.parts) }}
    {% call paragraph("Caption", excerpt.parts[0].direction, 1) %}
      {{ details(excerpt.place, direction, "") }}
      {% if excerpt.link %}{{ run(" · ", direction) if excerpt.place }}{{ link(labels.in_source, links.add(excerpt.link)) }}{% endif %}
    {% endcall %}
  {% endfor %}
{% endfor %}
{{ line("Heading1", labels.calculation, direction) if workings }}
{% for working in workings %}
  {% call paragraph("ChartTitle", working.statement.direction) %}{{ run(working.statement.text, working.statement.direction) }}{% endcall %}
  {% call paragraph("Quote", "ltr") %}
    {{ run(working.sum, "ltr", "Strong") }}
    {% for given, n in working.inputs %}{{ run("\n" ~ given) }}{{ run(" [" ~ n ~ "]" if n else " (" ~ labels.assumed ~ ")", "ltr", "Aside") }}{% endfor %}
  {% endcall %}
{% endfor %}
{% for figure in figures if citations == "full" %}
  {{ line("Heading1", labels.data, direction) if loop.first }}{{ chart_title(figure) }}{{ grid(figure.data) }}
{% endfor %}
<w:sectPr>
  <w:footerReference w:type="default" r:id="footer"/>
  <w:pgSz w:w="{{ page[0] }}" w:h="{{ page[1] }}" w:orient="{{ 'landscape' if is_landscape else 'portrait' }}"/>
  <w:pgMar w:top="{{ margin }}" w:right="{{ margin }}" w:bottom="{{ margin }}" w:left="{{ margin }}" w:header="680" w:footer="680" w:gutter="0"/>
  {% if direction == "rtl" %}<w:bidi/>{% endif %}
</w:sectPr>
</w:body>
</w:document>
