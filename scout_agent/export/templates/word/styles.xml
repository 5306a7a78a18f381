<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
{% set muted %}<w:color w:val="6B655A"/>{% endset %}
{% set bold %}<w:b/><w:bCs/>{% endset %}
{% set mono %}<w:rFonts w:ascii="Courier New" w:hAnsi="Courier New"/>{% endset %}
{% set unproofed %}<w:noProof/>{% endset %}
{% macro size(points) %}<w:sz w:val="{{ (2 * points) | int }}"/><w:szCs w:val="{{ (2 * points) | int }}"/>{% endmacro %}
{% macro paragraph(id, name) %}
<w:style w:type="paragraph" w:styleId="{{ id }}"><w:name w:val="{{ name }}"/><w:basedOn w:val="Normal"/><w:qFormat/>{{ caller() }}</w:style>
{% endmacro %}
{% macro character(id, name) %}
<w:style w:type="character" w:styleId="{{ id }}"><w:name w:val="{{ name }}"/><w:rPr>{{ caller() }}</w:rPr></w:style>
{% endmacro %}
<w:styles xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">
<w:docDefaults>
  <w:rPrDefault><w:rPr>
    <w:rFonts w:ascii="Calibri" w:hAnsi="Calibri" w:cs="Arial"/>{{ size(10.5) }}
    {% if language %}<w:lang w:{{ language_slot }}="{{ language }}"/>{% endif %}
  </w:rPr></w:rPrDefault>
  <w:pPrDefault><w:pPr><w:spacing w:after="130" w:line="264" w:lineRule="auto"/></w:pPr></w:pPrDefault>
</w:docDefaults>
<w:style w:type="paragraph" w:default="1" w:styleId="Normal"><w:name w:val="Normal"/><w:qFormat/></w:style>

{% call paragraph("Title", "Title") %}
  <w:pPr><w:spacing w:after="80" w:line="240" w:lineRule="auto"/></w:pPr><w:rPr>{{ bold }}{{ size(21) }}</w:rPr>
{% endcall %}
{% call paragraph("Subtitle", "Subtitle") %}
  <w:pPr><w:pBdr><w:bottom w:val="single" w:sz="4" w:space="6" w:color="22201C"/></w:pBdr><w:spacing w:after="220"/></w:pPr>
  <w:rPr>{{ muted }}{{ size(9.5) }}</w:rPr>
{% endcall %}
{% for points in (14, 11.5, 10.5, 10.5, 10.5) %}
{% call paragraph("Heading" ~ loop.index, "heading " ~ loop.index) %}
  <w:pPr><w:keepNext/><w:spacing w:before="280" w:after="80"/><w:outlineLvl w:val="{{ loop.index0 }}"/></w:pPr>
  <w:rPr>{{ bold }}<w:color w:val="0F6364"/>{{ size(points) }}</w:rPr>
{% endcall %}
{% endfor %}
{% call paragraph("Notice", "Notice") %}<w:pPr><w:shd w:val="clear" w:fill="FAF2D7"/></w:pPr><w:rPr>{{ size(9.5) }}</w:rPr>{% endcall %}
{% call paragraph("ListParagraph", "List Paragraph") %}<w:pPr><w:spacing w:after="80"/></w:pPr>{% endcall %}
{% call paragraph("Quote", "Quote") %}
  <w:pPr><w:pBdr><w:left w:val="single" w:sz="8" w:space="8" w:color="D9D3C5"/></w:pBdr><w:spacing w:after="40"/><w:ind w:left="420"/></w:pPr>
  <w:rPr>{{ size(10) }}</w:rPr>
{% endcall %}
{% call paragraph("Code", "Source Code") %}
  <w:pPr><w:shd w:val="clear" w:fill="F5F2EA"/><w:spacing w:before="60" w:after="60" w:line="240" w:lineRule="auto"/></w:pPr>
  <w:rPr>{{ mono }}{{ unproofed }}{{ size(8.5) }}</w:rPr>
{% endcall %}
{% call paragraph("Caption", "caption") %}<w:rPr>{{ muted }}{{ size(9) }}</w:rPr>{% endcall %}
{% call paragraph("ChartTitle", "Chart Title") %}<w:pPr><w:keepNext/><w:spacing w:before="200" w:after="40"/></w:pPr>{% endcall %}
{% call paragraph("TableText", "Table Text") %}
  <w:pPr><w:spacing w:before="60" w:after="60" w:line="240" w:lineRule="auto"/></w:pPr><w:rPr>{{ size(9.5) }}</w:rPr>
{% endcall %}
{% call paragraph("Bibliography", "Bibliography") %}
  <w:pPr><w:spacing w:after="50" w:line="240" w:lineRule="auto"/><w:ind w:left="420" w:hanging="420"/></w:pPr><w:rPr>{{ size(9) }}</w:rPr>
{% endcall %}

{% call character("Hyperlink", "Hyperlink") %}<w:color w:val="0F6364"/>{% endcall %}
{% call character("Strong", "Strong") %}{{ bold }}{% endcall %}
{% call character("InlineCode", "Inline Code") %}{{ mono }}{{ unproofed }}{{ size(9) }}{% endcall %}
{% call character("StrongCode", "Strong Code") %}{{ mono }}{{ bold }}{{ unproofed }}{{ size(9) }}{% endcall %}
{% call character("Aside", "Aside") %}{{ muted }}{% endcall %}
{% call character("Mark", "Citation Mark") %}{{ muted }}<w:vertAlign w:val="superscript"/>{% endcall %}
{% call character("Warning", "Warning") %}<w:color w:val="B0322A"/>{% endcall %}
{% for kind, colour in colours.items() %}
{% call character(kind, "Code " ~ kind) %}<w:color w:val="{{ colour }}"/>{% endcall %}
{% endfor %}

<w:style w:type="table" w:styleId="Table">
  <w:name w:val="Report Table"/>
  <w:tblPr>
    <w:tblBorders>
      <w:top w:val="single" w:sz="8" w:color="22201C"/>
      <w:bottom w:val="single" w:sz="8" w:color="22201C"/>
      <w:insideH w:val="single" w:sz="4" w:color="D9D3C5"/>
    </w:tblBorders>
    <w:tblCellMar><w:left w:w="80" w:type="dxa"/><w:right w:w="80" w:type="dxa"/></w:tblCellMar>
  </w:tblPr>
</w:style>
</w:styles>
