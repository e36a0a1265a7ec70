"""A tournament's page, and the tables that it draws."""
