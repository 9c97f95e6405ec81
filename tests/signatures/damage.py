"""The ways in which a clean log is damaged on its way into an issue."""

import html
import json
import re


def prefixed(prefix):
    """`{n}` in the prefix stands for two digits that change from line to line."""

    def damage(log):
        return "\n".join(prefix.replace("{n}", f"{min(n, 59):02}") + line for n, line in enumerate(log.split("\n")))

    return damage


PREFIXES = {
    "rank": prefixed("[rank3]: "),
    "logger": prefixed("ERROR 03-09 10:15:{n} [engine.py:88] "),
    "old logger": prefixed("ERROR 03-09 10:15:{n} engine.py:88] "),
    "worker": prefixed("(Worker_TP1 pid=4021) "),
    "ray": prefixed("(Actor pid=61, ip=192.0.2.8) "),
    "compose": prefixed("server-1  | "),
    "kubectl": prefixed("2025-03-09T10:15:{n}.123456789Z "),
    "journal": prefixed("Mar 09 10:15:{n} node2 chat[911]: "),
    "bracketed time": prefixed("[2025-03-09 10:15:{n} DP0 TP1] "),
    "logging": prefixed("2025-03-09 10:15:{n},120 - app.engine - ERROR - "),
    "piped": prefixed("2025-03-09 10:15:{n} | ERROR | stderr | "),
    "mpi": prefixed("[1,2]<stderr>:"),
    "docker build": prefixed("#9 4.1{n} "),
    "glog": prefixed("E0309 10:15:{n}.120000 911 api.py:12] "),
}


def interleave(log):
    """Two ranks print the same thing, one running two lines behind."""
    lines = log.split("\n")
    timed = [(n + 2.5 * rank, f"[rank{rank}]: {line}") for rank in (0, 1) for n, line in enumerate(lines)]
    return "\n".join(line for _, line in sorted(timed))


def interrupt(log):
    return "\n".join(f"{line}\nINFO 03-09 10:15:01 [stats.py:31] Running: 2 requests" for line in log.split("\n"))


def colour(log):
    coloured = re.sub(r'"[^"\n]*"|\w+Error', lambda word: f"\x1b[35m{word[0]}\x1b[0m", log)
    return "\n".join(
        f"\x1b[1;36m{line[:9]}\x1b[0;0m{line[9:]}" if "\x1b" not in line else line for line in coloured.split("\n")
    )


def unindent(log):
    return "\n".join(line.lstrip() for line in log.split("\n"))


def flatten(log):
    return " ".join(log.split())


def as_json(log):
    return json.dumps({"level": "ERROR", "exc_info": log, "pid": 7})


def as_container_log(log):
    return "\n".join(json.dumps({"log": f"{line}\n", "stream": "stderr"}) for line in log.split("\n"))


PASTES = {
    "as it is": lambda log: log,
    "fenced": lambda log: f"It stops here:\n\n```text\n{log}\n```\n\nAny idea?",
    "fence on the same line": lambda log: f"```{log}```",
    "quoted": prefixed("> "),
    "quoted twice": prefixed("> > "),
    "quoted fence": lambda log: prefixed("> ")(f"```\n{log}\n```"),
    "indented": prefixed("    "),
    "html": lambda log: f"<details><summary>Log</summary><pre>{html.escape(log)}</pre></details>",
    "html breaks": lambda log: html.escape(log).replace("\n", "<br>"),
    "hard spaces": lambda log: log.replace("  ", "\xa0 "),
}

LINE_ENDS = ("\n", "\r\n", "\r", "\r\r\n")
