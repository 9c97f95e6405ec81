"""Search for reports that crash or hang the parser. Needs `pip install atheris`.

python benchmarks/fuzz_parser.py SCRATCH_FOLDER tests/signatures/cases -max_total_time=600 -timeout=5

The arguments are libFuzzer's: new inputs go to the first folder, and the others are seeds.
"""

import sys

import atheris

with atheris.instrument_imports(include=["signatures"]):
    from index.encoding import decode_text
    from signatures import parse_report
    from signatures.explain import explain


def check(data: bytes) -> None:
    body = decode_text(data)
    report = parse_report(body, title=body.partition("\n")[0], package="engine" if len(data) % 2 else None)
    # The parser turns a reader's crash into a note, which must not hide it here.
    if report.notes:
        raise AssertionError(report.notes)
    (explain(report) + report.prose).encode()


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
