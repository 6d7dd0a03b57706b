"""What can be exported from each stored thing. Pages, commands and the API all come here."""
