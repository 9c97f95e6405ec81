"""The GitHub Action: handles one event with the workflow's token and checkout, and exits."""
