"""One module for each analysis. Every `Analysis` found in them is offered everywhere."""
