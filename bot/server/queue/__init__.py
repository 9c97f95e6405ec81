"""The server's queue. DBOS stores, claims and delays the jobs, and shares them between machines."""
