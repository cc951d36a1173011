"""What may be written: masking of secrets, classification, and the rules that judge a text."""
