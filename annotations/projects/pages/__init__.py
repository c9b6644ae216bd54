"""What the pages of every app share: forms, lists, charts and summaries."""
