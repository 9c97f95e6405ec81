"""A small fault run. On PostgreSQL it has two servers, of which one is killed for good."""

from benchmarks.fault_run import fault_run


def test_each_deserved_comment_is_there_exactly_once(tmp_path, database_url):
    servers = 2 if database_url else 1
    result = fault_run(tmp_path, deliveries=50, kills=1, servers=servers, database_url=database_url, seed=1)
    assert result["deserved"] > 5 and result["kills"] == 1
    assert (result["missing"], result["surplus"], result["jobs_set_aside"]) == (0, 0, 0)
