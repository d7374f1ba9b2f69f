"""How each side plays: the behaviours of users, and statisticians who foresee them."""
