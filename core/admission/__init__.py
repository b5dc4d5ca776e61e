"""Whether a job can run, judged before its dataset is loaded."""
