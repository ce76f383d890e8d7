"""What a user asks for. A front end parses the request, calls one of these and shows the answer."""
