"""The Processing provider: one thin module for each algorithm, over what they share."""
