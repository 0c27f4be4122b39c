"""What the question-and-answer programs of the classic systems share."""
