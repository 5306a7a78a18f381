{# What the document and its footnotes share. Word insists on the order of properties. #}

{% macro paragraph(style, direction, depth=0, item=none, keep=false) %}
<w:p><w:pPr>
  <w:pStyle w:val="{{ style }}"/>
  {% if keep %}<w:keepNext/>{% endif %}
  {% if item %}<w:numPr><w:ilvl w:val="{{ depth - 1 }}"/><w:numId w:val="{{ item }}"/></w:numPr>{% endif %}
  {% if direction == "rtl" %}<w:bidi/>{% endif %}
  {% if depth and not item %}<w:ind w:left="{{ 420 * depth }}"/>{% endif %}
</w:pPr>{{ caller() }}</w:p>
{% endmacro %}

{% macro run(text, direction="ltr", style="") %}
{% for stretch, is_rtl in text | stretches(direction) %}
<w:r><w:rPr>{% if style %}<w:rStyle w:val="{{ style }}"/>{% endif %}{% if is_rtl %}<w:rtl/>{% endif %}</w:rPr>
  {% for line in stretch.split("\n") %}
    {% if not loop.first %}<w:br/>{% endif %}
    {% for piece in line.split("\t") %}{% if not loop.first %}<w:tab/>{% endif %}<w:t xml:space="preserve">{{ piece }}</w:t>{% endfor %}
  {% endfor %}
</w:r>
{% endfor %}
{% endmacro %}

{% macro words(runs, direction, style="") %}
{% for text, is_code in runs %}{{ run(text, "ltr", "InlineCode") if is_code else run(text, direction, style) }}{% endfor %}
{% endmacro %}

{% macro details(parts, direction, lead=" · ") %}
{% for part in parts %}{{ run(lead if loop.first else " · ", direction, "Aside") }}{{ run(part.text, part.direction, "Aside") }}{% endfor %}
{% endmacro %}

{% macro source_name(source, direction) %}
{{ run(source.title.text, source.title.direction, "Strong") }}
{% for caveat in source.caveats %}{{ run(" · " ~ caveat, direction, "Warning") }}{% endfor %}
{% endmacro %}

{% macro link(text, number) %}
<w:hyperlink r:id="link{{ number }}">{{ run(text, "ltr", "Hyperlink") }}</w:hyperlink>
{% endmacro %}

{% macro link_targets(addresses) %}
{% for address in addresses %}
<Relationship Id="link{{ loop.index }}" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/hyperlink" Target="{{ address }}" TargetMode="External"/>
{% endfor %}
{% endmacro %}
