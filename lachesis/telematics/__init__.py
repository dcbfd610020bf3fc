"""How subjects travelled, how they drove, and who was driving."""
