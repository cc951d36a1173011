"""All that knows the host: its config, its hooks' payloads, its transcripts and its commands."""
