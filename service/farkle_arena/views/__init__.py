"""What is stored, as the JSON that the API returns and the pages show. Nothing private gets through."""
