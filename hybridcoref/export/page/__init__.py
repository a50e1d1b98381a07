"""Pages for a browser, each one file that fetches nothing."""
