<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
{# Every switch is spelled out, since Word and LibreOffice differ on what a missing one means. #}
{% set last = across | length + 1 %}
{% set is_xy = across[0] is number %}
{% set kind = "bar" if figure.form == "bar" else "scatter" if is_xy else "line" %}

{% macro fill(colour) %}<a:solidFill><a:srgbClr val="{{ colour }}"/></a:solidFill>{% endmacro %}

{% macro font(points) %}
<c:txPr><a:bodyPr/><a:lstStyle/><a:p><a:pPr><a:defRPr sz="{{ 100 * points }}" b="0">{{ fill("4A463E") }}</a:defRPr></a:pPr></a:p></c:txPr>
{% endmacro %}

{% macro cells(type, range, values) %}
<c:{{ type }}Ref><c:f>Data!{{ range }}</c:f><c:{{ type }}Cache><c:ptCount val="{{ values | length }}"/>
  {% for value in values %}{% if value is not none %}<c:pt idx="{{ loop.index0 }}"><c:v>{{ value }}</c:v></c:pt>{% endif %}{% endfor %}
</c:{{ type }}Cache></c:{{ type }}Ref>
{% endmacro %}

<c:chartSpace xmlns:c="http://schemas.openxmlformats.org/drawingml/2006/chart" xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main" xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships">
<c:roundedCorners val="0"/>
<c:chart>
<c:autoTitleDeleted val="1"/>
<c:plotArea>
<c:{{ kind }}Chart>
  {% if kind == "bar" %}<c:barDir val="{{ 'bar' if is_flat else 'col' }}"/><c:grouping val="clustered"/>
  {% elif kind == "line" %}<c:grouping val="standard"/>
  {% else %}<c:scatterStyle val="lineMarker"/>{% endif %}
  <c:varyColors val="0"/>
  {% for name, values in figure.plot.series.items() %}
  {% set column, colour = column_name(loop.index), fill(loop.cycle(*colours)) %}
  <c:ser>
    <c:idx val="{{ loop.index0 }}"/><c:order val="{{ loop.index0 }}"/>
    <c:tx>{{ cells("str", "$%s$1" % column, [name]) }}</c:tx>
    {% if kind == "bar" %}
    <c:spPr>{{ colour }}</c:spPr><c:invertIfNegative val="0"/>
    <c:dLbls>
      <c:numFmt formatCode="{{ number_format }}" sourceLinked="0"/>{{ font(8) }}
      <c:showLegendKey val="0"/><c:showVal val="{{ has_values | int }}"/><c:showCatName val="0"/><c:showSerName val="0"/><c:showPercent val="0"/><c:showBubbleSize val="0"/>
    </c:dLbls>
    {% else %}
    <c:spPr><a:ln w="19050">{% if figure.form == "line" %}{{ colour }}{% else %}<a:noFill/>{% endif %}</a:ln></c:spPr>
    <c:marker><c:symbol val="circle"/><c:size val="{{ 5 if last < 40 else 2 }}"/><c:spPr>{{ colour }}<a:ln><a:noFill/></a:ln></c:spPr></c:marker>
    {% endif %}
    {% set x, y = ("xVal", "yVal") if is_xy else ("cat", "val") %}
    <c:{{ x }}>{{ cells("num" if is_xy else "str", "$A$2:$A$%d" % last, across) }}</c:{{ x }}>
    <c:{{ y }}>{{ cells("num", "$%s$2:$%s$%d" % (column, column, last), values) }}</c:{{ y }}>
    {% if kind != "bar" %}<c:smooth val="0"/>{% endif %}
  </c:ser>
  {% endfor %}
  {% if kind == "bar" %}<c:gapWidth val="50"/>{% elif kind == "line" %}<c:marker val="1"/>{% endif %}
  <c:axId val="1"/><c:axId val="2"/>
</c:{{ kind }}Chart>
{% set axis = "valAx" if is_xy else "catAx" %}
<c:{{ axis }}>
  <c:axId val="1"/><c:scaling><c:orientation val="{{ 'maxMin' if is_flat else 'minMax' }}"/></c:scaling>
  <c:delete val="0"/><c:axPos val="{{ 'l' if is_flat else 'b' }}"/>
  {% if figure.form == "scatter" %}<c:title><c:tx>{{ cells("str", "$A$1", [figure.across]) }}</c:tx><c:overlay val="0"/>{{ font(9) }}</c:title>{% endif %}
  <c:numFmt formatCode="General" sourceLinked="0"/>
  <c:majorTickMark val="none"/><c:minorTickMark val="none"/><c:tickLblPos val="low"/>
  <c:spPr><a:ln>{{ fill("8A8478") }}</a:ln></c:spPr>{{ font(9) }}
  <c:crossAx val="2"/><c:crosses val="autoZero"/>
  {% if is_xy %}<c:crossBetween val="midCat"/>{% else %}<c:tickLblSkip val="{{ label_step }}"/>{% endif %}
</c:{{ axis }}>
<c:valAx>
  <c:axId val="2"/>
  <c:scaling><c:orientation val="minMax"/>{% if starts_at_zero %}<c:min val="0"/>{% endif %}</c:scaling>
  <c:delete val="0"/><c:axPos val="{{ 'b' if is_flat else 'l' }}"/>
  <c:majorGridlines><c:spPr><a:ln>{{ fill("E2DCCF") }}</a:ln></c:spPr></c:majorGridlines>
  <c:numFmt formatCode="{{ number_format }}" sourceLinked="0"/>
  <c:majorTickMark val="none"/><c:minorTickMark val="none"/><c:tickLblPos val="{{ 'high' if is_flat else 'low' }}"/>
  <c:spPr><a:ln><a:noFill/></a:ln></c:spPr>{{ font(9) }}
  <c:crossAx val="1"/><c:crosses val="autoZero"/><c:crossBetween val="{{ 'midCat' if is_xy else 'between' }}"/>
</c:valAx>
</c:plotArea>
{% if figure.plot.series | length > 1 %}<c:legend><c:legendPos val="b"/><c:overlay val="0"/>{{ font(9) }}</c:legend>{% endif %}
<c:plotVisOnly val="1"/><c:dispBlanksAs val="gap"/>
</c:chart>
<c:spPr><a:noFill/><a:ln><a:noFill/></a:ln></c:spPr>
<c:externalData r:id="data"><c:autoUpdate val="0"/></c:externalData>
</c:chartSpace>
