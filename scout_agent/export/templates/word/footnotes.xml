<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
{% from "word/text.xml" import paragraph, run, words, details, source_name, link %}

{# A table within a footnote is lost by some readers, so its rows become lines. #}
{% macro quoted(part) %}
  {% if part.kind == "table" %}
    {% for row in ([part.header] + part.rows) | select %}{{ run("\n" ~ row | join(" · "), part.direction) }}{% endfor %}
  {% elif part.kind == "code" %}
    {{ run("\n" ~ part.text, "ltr", "InlineCode") }}
  {% else %}
    {{ run("“" ~ part.text ~ "”", part.direction) }}
  {% endif %}
{% endmacro %}

{% macro citation(anchors, n) %}
  {% set source = sources[n - 1] %}
  {% set own = namespace(link=source.link) %}
  {{ run("[" ~ n ~ "] ", direction, "Mark") }}{{ source_name(source, direction) }}
  {% for anchor in anchors if excerpts[anchor].n == n %}
    {% set excerpt = excerpts[anchor] %}
    {% if loop.first %}{% set own.link = excerpt.link %}{% endif %}
    {{ details(excerpt.place, direction) }}{{ run(": ", direction) }}
    {% for part in excerpt.parts %}{{ quoted(part) }}{% endfor %}
  {% endfor %}
  {% if own.link %}{{ run(" ", direction) }}{{ link(source.link, footnote_links.add(own.link)) }}{% endif %}
{% endmacro %}

{% macro calculation(s) %}
  {% if s.calculation %}{{ run(" " ~ labels.calculation ~ ": ", direction) }}{{ run(s.calculation) }}{% endif %}
{% endmacro %}

<w:footnotes xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships">
<w:footnote w:type="separator" w:id="-1"><w:p><w:r><w:separator/></w:r></w:p></w:footnote>
<w:footnote w:type="continuationSeparator" w:id="0"><w:p><w:r><w:continuationSeparator/></w:r></w:p></w:footnote>
{% for s, n in footnotes %}
<w:footnote w:id="{{ loop.index }}">
  {% call paragraph("FootnoteText", direction) %}
    <w:r><w:rPr><w:rStyle w:val="FootnoteReference"/></w:rPr><w:footnoteRef/></w:r>{{ run(" ", direction) }}
    {{ run("† " ~ labels.reasoning ~ ".", direction) if s.is_reasoning else citation(s.quotes, n) }}
    {{ calculation(s) }}
  {% endcall %}
  {% for premise in premises.get(s.to, ()) %}
    {% call paragraph("FootnoteText", premise.direction, depth=1) %}
      {{ words(premise.runs, premise.direction) }}{{ run(premise.stop, premise.direction) }}{{ calculation(premise) }}
      {% set unseen = footnotes.not_yet_quoted(premise.quotes) %}
      {% for n in premise.numbers %}
        {{ run(" ", direction) }}
        {% if unseen %}
          {{ citation(unseen, n) }}
        {% else %}
          {{ run("[" ~ n ~ "]", direction, "Mark") }}
        {% endif %}
      {% endfor %}
    {% endcall %}
  {% endfor %}
</w:footnote>
{% endfor %}
</w:footnotes>
