"""Which tasks the text of a manifest defines, and what each runs. Nothing here runs one."""
