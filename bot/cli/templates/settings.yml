# fixtrail's settings. All are optional: take the # from a section's name and from the lines that you want.
# `fixtrail settings` checks this file.

# package: my-package          # your package's or program's name, if it is not detected
# dependencies: {ggml: "https://github.com/example/ggml"}

# diagnosis:
#   confidence: 0.85           # how sure a match must be for a comment
#   ask_for_missing: false     # ask once for a traceback or a version
#   maintainers_issues: false  # also diagnose the issues that maintainers open
#   checks: {docs: true}       # false turns one check off
#   labels: {upgrade: already-fixed}
#   install: {image: "docker pull example/engine:v{version}"}

# triage:
#   card: false                # post the triage card on each new bug report
#   paths: {"src/kernels/": kernels}
#   findings: {environment: installation}

# bisect:
#   commit_build: docker pull example/engine:{commit}

# replies:
#   out-of-memory: Try a smaller batch.

# stale:
#   enabled: true
#   hold_label: keep-open      # a label that your stale bot skips

# digest:
#   enabled: true
#   day: monday
#   timezone: UTC
