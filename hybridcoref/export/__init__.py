"""Results as people read them: marked text, tables, networks and the page."""
