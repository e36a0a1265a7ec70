"""What the API and the pages share: the request's context, and errors as HTTP statuses."""
