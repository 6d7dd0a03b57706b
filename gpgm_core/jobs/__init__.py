"""Computing runs: the pipeline, the queue and the worker."""
