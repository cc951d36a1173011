"""What keep derives from notes: commitments, themes, people and the reflection."""
