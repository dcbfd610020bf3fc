"""What people bring beside their tracks: map layers, and tables of field checks and labels."""
