"""The methods that give amounts, and what they share."""
