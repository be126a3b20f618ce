"""What both halves need: errors, processes, workers, files, hashing and redaction."""
