"""What a job on tags says of its own answers, judged by the labels that it held out."""
