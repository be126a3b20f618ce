"""One page that needs no network: the report, and mutation-testing-elements to show it."""

import re
from collections.abc import Mapping
from typing import Any

from jinja2.utils import htmlsafe_json_dumps

_PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; \
style-src 'unsafe-inline'; img-src data:">
<title>Understudy</title>
<script>{viewer}</script>
</head>
<body>
<mutation-test-report-app title-postfix="Understudy"></mutation-test-report-app>
<script type="application/json" id="report">{report}</script>
<script>
const app = document.querySelector("mutation-test-report-app");
app.addEventListener("theme-changed", () => (document.body.style.backgroundColor = app.themeBackgroundColor));
app.report = JSON.parse(document.getElementById("report").textContent);
</script>
</body>
</html>
"""


def html(report: Mapping[str, Any], viewer: str) -> str:
    # Either of these inside a script would end or change it.
    viewer = re.sub(r"<(/script|!--)", r"\\x3c\1", viewer, flags=re.IGNORECASE)
    return _PAGE.format(viewer=viewer, report=htmlsafe_json_dumps(report))
