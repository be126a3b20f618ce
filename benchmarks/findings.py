"""Prints a seeded sample of findings to label, and where the access-control mutants stand among them.

python benchmarks/findings.py REPORT_FOLDER... [--sample 60] [--seed 0]
"""

import argparse
import random
from pathlib import Path

from core.mutation import operators
from core.mutation.subject import Stake, Topic
from core.report import wording
from core.report.findings import Finding, findings_in, subject_of
from integrations.campaign.reports import read_report

MOST_MUTANTS = 4


def print_finding(project: str, number: int, finding: Finding) -> None:
    print(f"\n{project} {number}. {wording.title(finding)} ({wording.label(finding)}) {finding.id}")
    print(
        wording.what_is_untested(finding),
        wording.why_it_survived(finding.lead, finding.verdicts[finding.lead]),
    )
    for mutant in list(finding.verdicts)[:MOST_MUTANTS]:
        print(f"  {mutant.place} {wording.change(mutant)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--sample", type=int, default=60)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    names = {operator.name for operator in (*operators.PROTOCOL, operators.calls.disable_initializers)}
    candidates = []
    for folder in options.folders:
        results = read_report(folder)[0]
        findings = list(enumerate(findings_in(results), 1))
        unmarked = [(folder.name, number, finding) for number, finding in findings if not finding.gap.doubt]
        candidates += unmarked
        added = sum(mutant.operator in names for mutant in results.verdicts)
        access = [
            (n, subject_of(m).topic)
            for n, f in findings
            for m in f.verdicts
            if subject_of(m).stake is Stake.ACCESS
        ]
        checks = (n for n, topic in access if topic is Topic.GUARD)
        print(
            f"{folder.name}: {sum(len(f.verdicts) for _, f in findings)} undetected mutants, "
            f"{len(findings)} findings, {len(findings) - len(unmarked)} of them likely equivalent; "
            f"the operators for protocols add {added / (len(results.verdicts) - added):.0%}; "
            f"the last finding with an access check is number {max(checks, default=0)}, "
            f"and with any access control {max((n for n, _ in access), default=0)}"
        )
    chosen = random.Random(options.seed).sample(candidates, min(options.sample, len(candidates)))
    for entry in sorted(chosen, key=lambda entry: entry[:2]):
        print_finding(*entry)


if __name__ == "__main__":
    main()
