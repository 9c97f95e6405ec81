"""The open issues, judged by what is known today."""
