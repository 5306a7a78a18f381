<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
{% from "word/text.xml" import link_targets %}
<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">
  {% for part in ("footnotes", "footer", "numbering", "styles", "settings") %}
  <Relationship Id="{{ part }}" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/{{ part }}" Target="{{ part }}.xml"/>
  {% endfor %}
  {{ link_targets(document_links) }}
</Relationships>
