"""The standard tables that readers give and analyses take, and what applies to any of them."""
