"""What a job is, the deliveries that cause jobs, and the queue of a process that soon ends."""
