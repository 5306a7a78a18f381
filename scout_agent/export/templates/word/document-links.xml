<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">
  {% for part in ("footer", "numbering", "styles", "settings") %}
  <Relationship Id="{{ part }}" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/{{ part }}" Target="{{ part }}.xml"/>
  {% endfor %}
  {% for address in links %}
  <Relationship Id="link{{ loop.index }}" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/hyperlink" Target="{{ address }}" TargetMode="External"/>
  {% endfor %}
  {% for _ in figures %}
  <Relationship Id="chart{{ loop.index }}" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/chart" Target="charts/chart{{ loop.index }}.xml"/>
  {% endfor %}
</Relationships>
