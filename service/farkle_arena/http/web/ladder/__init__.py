"""A ladder's page, and what other pages show of a ladder."""
