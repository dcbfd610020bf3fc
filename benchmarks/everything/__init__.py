"""Every analysis, reader, export and page, through every interface, at two sizes."""
