{# Paragraphs and what they hold. Word insists on the order of properties. #}

{% macro paragraph(style, direction, depth=0, item=none, keep=false, at_end=false, breaks=false) %}
<w:p><w:pPr>
  <w:pStyle w:val="{{ style }}"/>
  {% if keep %}<w:keepNext/>{% endif %}
  {% if breaks %}<w:pageBreakBefore/>{% endif %}
  {% if item %}<w:numPr><w:ilvl w:val="{{ depth - 1 }}"/><w:numId w:val="{{ item }}"/></w:numPr>{% endif %}
  {% if direction == "rtl" %}<w:bidi/>{% endif %}
  {% if depth and not item %}<w:ind w:left="{{ 420 * depth }}"/>{% endif %}
  {% if at_end %}<w:jc w:val="right"/>{% endif %}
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
{% for text, is_code in runs %}{{ run(text, "ltr", "StrongCode" if style == "Strong" else "InlineCode") if is_code else run(text, direction, style) }}{% endfor %}
{% endmacro %}

{% macro details(parts, direction, lead=" · ") %}
{% for part in parts %}{{ run(lead if loop.first else " · ", direction, "Aside") }}{{ run(part.text, part.direction, "Aside") }}{% endfor %}
{% endmacro %}

{% macro link(text, number) %}
<w:hyperlink r:id="link{{ number }}">{{ run(text, "ltr", "Hyperlink") }}</w:hyperlink>
{% endmacro %}

{% macro bookmark(anchor, number) %}
<w:bookmarkStart w:id="{{ number }}" w:name="{{ anchor | replace('-', '_') }}"/><w:bookmarkEnd w:id="{{ number }}"/>
{% endmacro %}

{# `height` is in pixels of a chart 640 wide, and `width` in twentieths of a point. #}
{% macro drawing(number, description, width, height) %}
{% set chart = "http://schemas.openxmlformats.org/drawingml/2006/chart" %}
<w:r><w:drawing><wp:inline xmlns:wp="http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing">
  <wp:extent cx="{{ 635 * width }}" cy="{{ 9525 * height }}"/>
  <wp:docPr id="{{ number }}" name="Chart {{ number }}" descr="{{ description }}"/>
  <a:graphic xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main">
    <a:graphicData uri="{{ chart }}"><c:chart xmlns:c="{{ chart }}" r:id="chart{{ number }}"/></a:graphicData>
  </a:graphic>
</wp:inline></w:drawing></w:r>
{% endmacro %}
