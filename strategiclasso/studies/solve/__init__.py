"""`solve`: where play comes to rest."""
