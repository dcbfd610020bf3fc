"""How each drive was driven, and how each person drives."""
