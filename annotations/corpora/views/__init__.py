"""The pages under Notes."""
