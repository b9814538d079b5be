"""What a grades folder says of each student: the grader, and then the instructor."""
