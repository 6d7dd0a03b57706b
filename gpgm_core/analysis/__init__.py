"""What is measured on a generation and across a run."""
