"""Uploads, stored fixes, and the subjects and devices that they belong to."""
