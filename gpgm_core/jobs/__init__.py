"""The queue of jobs, short tasks, and the background worker that performs both."""
