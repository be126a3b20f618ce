"""One page that needs no network: the findings, and mutation-testing-elements to show the sources."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any

from jinja2 import Environment

from core.report import wording
from core.report.diff import changed_lines
from core.report.findings import Finding

_OPEN_AT_FIRST = 10
_PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; \
style-src 'unsafe-inline'; img-src data:">
<title>Understudy</title>
<style>
#findings { font: 15px/1.5 system-ui, sans-serif; max-width: 72rem; margin: auto; padding: 0 1rem }
#findings details { border-top: 1px solid #8884; padding: .4rem 0 }
#findings summary { cursor: pointer }
#findings details > :not(summary) { margin: .4rem 0 .4rem 1.1rem }
#findings code, #findings pre { font: 13px/1.5 ui-monospace, monospace }
#findings pre { overflow-x: auto } #findings small { opacity: .7 } #findings a { color: inherit }
#findings b { background: #8883; border-radius: .3rem; padding: .1rem .4rem; font-size: 13px }
#findings .ACCESS, #findings .VALUE { background: #e5484d44 }
#findings del, #findings ins { display: block; text-decoration: none; background: #e5484d22 }
#findings ins { background: #30a46c22 }
</style>
<script>{{ viewer | safe }}</script>
</head>
<body>
{% macro sentence(text) %}{% for piece, is_code in wording.pieces(text) -%}
{% if is_code %}<code>{{ piece }}</code>{% else %}{{ piece }}{% endif %}{% endfor %}{% endmacro %}
{% macro mutant(m, status) -%}
<p><small><a href="#mutant/{{ m.source.path.removeprefix(top) | urlencode }}">{{ m.place }}</a>
{{ status }}, {{ m.operator }}, {{ m.id }}</small></p>
<pre>{% for line in changed_lines(m) %}{% set tag = {"-": "del", "+": "ins"}.get(line[:1], "div") -%}
<{{ tag }}>{{ line or " " }}</{{ tag }}>{% endfor %}</pre>
{%- endmacro %}
{% macro finding(f, is_open) -%}
<details id="{{ f.id }}"{{ " open" if is_open }}>
<summary><b class="{{ f.stake.name if not f.gap.doubt }}">{{ wording.label(f) }}</b>
{{ sentence(wording.what_is_untested(f)) }} <small>{{ wording.title(f) }}, {{ f.id }}</small></summary>
<p>{{ sentence(wording.why_it_survived(f.lead, f.verdicts[f.lead])) }}</p>
{{ mutant(f.lead, f.verdicts[f.lead].status) }}
{% if f.verdicts | length > 1 %}<details>
<summary>{{ wording.count(f.verdicts | length - 1, "more mutant") }}</summary>
{% for m, verdict in f.verdicts.items() if m is not sameas f.lead %}
{{ mutant(m, verdict.status) }}{% endfor %}
</details>{% endif %}
</details>
{%- endmacro %}
<section id="findings">
<h1>{{ wording.count(findings | length, "finding") }}</h1>
{% if findings %}<p>{{ wording.count_by_label(findings) }}</p>{% endif %}
{% for f in findings %}{{ finding(f, loop.index <= open_at_first) }}{% endfor %}
</section>
<mutation-test-report-app title-postfix="Understudy"></mutation-test-report-app>
<script type="application/json" id="report">{{ report | tojson }}</script>
<script>
const app = document.querySelector("mutation-test-report-app");
app.addEventListener("theme-changed", (event) => {
  document.body.style.backgroundColor = app.themeBackgroundColor;
  document.documentElement.style.colorScheme = event.detail.theme;
});
addEventListener("hashchange", () => location.hash.startsWith("#mutant/") && app.scrollIntoView());
app.report = JSON.parse(document.getElementById("report").textContent);
</script>
</body>
</html>
"""


def html(report: Mapping[str, Any], findings: Sequence[Finding], viewer: str) -> str:
    # The viewer names files from the folder that they all share.
    top = os.path.commonprefix(list(report["files"]))  # noqa: RUF071
    return (
        Environment(autoescape=True)
        .from_string(_PAGE)
        .render(
            # Either of these inside a script would end or change it.
            viewer=re.sub(r"<(/script|!--)", r"\\x3c\1", viewer, flags=re.IGNORECASE),
            report=report,
            findings=findings,
            top=top[: top.rfind("/") + 1],
            open_at_first=_OPEN_AT_FIRST,
            wording=wording,
            changed_lines=changed_lines,
        )
    )
