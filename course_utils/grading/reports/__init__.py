"""What grading writes: the folder of grades, its pages, and Gradescope's files."""
