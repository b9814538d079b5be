"""Filling the scores into the instructor's own Canvas or Moodle export."""
