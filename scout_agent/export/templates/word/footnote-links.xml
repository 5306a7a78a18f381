<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
{% from "word/text.xml" import link_targets %}
<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">
  {{ link_targets(footnote_links) }}
</Relationships>
