"""What the agent gains from use: skills, playbooks, and a prompt that knows what to leave out."""
