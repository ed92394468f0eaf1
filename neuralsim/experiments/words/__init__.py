"""Tell languages apart by single words: by letter frequencies, and then by letter order."""
