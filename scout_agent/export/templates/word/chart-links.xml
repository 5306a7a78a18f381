<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">
  <Relationship Id="data" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/package" Target="../embeddings/data{{ number }}.xlsx"/>
</Relationships>
