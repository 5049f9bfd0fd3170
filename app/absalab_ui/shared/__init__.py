"""What several pages use. Each page's own parts are in a folder beside this one."""
