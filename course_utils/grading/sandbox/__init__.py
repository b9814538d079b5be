"""The process that a student's code runs in, and the walls around it."""
