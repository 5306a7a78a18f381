<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
<w:numbering xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">
  {% for format in ("bullet", "decimal") %}
  <w:abstractNum w:abstractNumId="{{ loop.index0 }}">
    {% for level in range(9) %}
    <w:lvl w:ilvl="{{ level }}">
      <w:start w:val="1"/>
      <w:numFmt w:val="{{ format }}"/>
      <w:lvlText w:val="{{ '•' if format == 'bullet' else '%' ~ (level + 1) ~ '.' }}"/>
      <w:lvlJc w:val="left"/>
      <w:pPr><w:ind w:left="{{ 420 * (level + 1) }}" w:hanging="420"/></w:pPr>
    </w:lvl>
    {% endfor %}
  </w:abstractNum>
  {% endfor %}
  {% for is_numbered, level, start in lists %}
  <w:num w:numId="{{ loop.index }}">
    <w:abstractNumId w:val="{{ is_numbered | int }}"/>
    <w:lvlOverride w:ilvl="{{ level }}"><w:startOverride w:val="{{ start }}"/></w:lvlOverride>
  </w:num>
  {% endfor %}
</w:numbering>
