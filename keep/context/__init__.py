"""The block that starts each turn: its candidates, and how it reads."""
