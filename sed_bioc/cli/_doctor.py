"""`sed-bioc doctor`."""

import sed_bioc as sb


def doctor() -> int:
    """Check the bridge to R, and say how to mend what is missing.

    Exits with 1 if a part is missing. Only CEL files, R objects and the e1071 engine need R.

    Example: `sed-bioc doctor`
    """
    from r_bridge.doctor import examine

    print(f"ok       sed-bioc: {sb.__version__}")
    findings = examine()
    for part, works, detail in findings:
        print(f"{'ok' if works else 'missing':8} {part}: {detail}")
    return 0 if all(finding.works for finding in findings) else 1
