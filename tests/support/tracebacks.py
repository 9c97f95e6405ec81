"""A small package whose lines move from version to version, and the tracebacks that Python would print for it."""

MODULES = ("api", "engine", "worker", "model")
SITE_PACKAGES = "/env/lib/python3.11/site-packages"


def package_files(prefix="", **imports):
    """`engine=3` puts three more imports at the top of `acme/engine.py`."""
    files = {f"{prefix}acme/__init__.py": ""}
    for module in MODULES:
        lines = [f"import helper_{number}" for number in range(imports.get(module, 0))]
        for function in (f"prepare_{module}", f"run_{module}", f"finish_{module}"):
            lines += [f"def {function}(request):", f"    return {function}_step(", "        request,", "    )"]
        files[f"{prefix}acme/{module}.py"] = "\n".join(lines) + "\n"
    return files


def traceback_in(files, *, modules=MODULES, folder=SITE_PACKAGES, on_disk=None, with_source=True):
    """A crash through each module's `run_` function. The source text comes from `on_disk`, where that is given."""
    lines = ["Traceback (most recent call last):", '  File "/home/reporter/app.py", line 3, in <module>', "    main()"]
    for module in modules:
        path = next(path for path in files if path.endswith(f"acme/{module}.py"))
        number = files[path].split("\n").index(f"    return run_{module}_step(") + 1
        lines.append(f'  File "{folder}/acme/{module}.py", line {number}, in run_{module}')
        if with_source:
            lines.append("    " + (on_disk or files)[path].split("\n")[number - 1].strip())
    return "\n".join([*lines, "KeyError: 'rope_type'", ""])
