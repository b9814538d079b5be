"""Chapter 10: pretraining a BERT, in a notebook and under `course pretrain`."""

from course_utils.transformer.pretraining.loop import summed_losses

__all__ = ["summed_losses"]  # learners' copies of chapter 10 import it from here
