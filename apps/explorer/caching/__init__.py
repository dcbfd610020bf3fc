"""What the workspace keeps at hand: fixes on disk, and tables ready to filter and draw."""
