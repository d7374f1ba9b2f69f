"""`audit`: who would gain by lying to a model of my table, and through which fields?"""
