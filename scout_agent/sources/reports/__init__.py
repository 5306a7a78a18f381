"""Reports in HTML, Word and PDF as Markdown. Unlike a source, a report must keep its citations."""
