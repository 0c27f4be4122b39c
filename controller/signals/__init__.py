"""What the plant and its programs share: terminals, mail, rules and tables. Nothing here acts."""
