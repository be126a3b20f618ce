import re
import sys
from pathlib import Path

import pytest

from tests.e2e.stubs.conftest import Project

CASES = Path(__file__).parent / "cases"


class Tested(Project):
    def set_up(self, libraries, *options):
        self.configure(
            f"enable_testing()\n{libraries}\nutbot_add_tests()\n",
            "-DCMAKE_CXX_COMPILER_WORKS=1",
            *options,
            languages="C CXX",
        )

    def copy(self, case):
        self.write({path.name: path.read_bytes() for path in (CASES / case).iterdir()})

    def generate(self, *arguments, status=0):
        command = sys.executable, "-m", "integrations.stubs", "tests", "-p", "out"
        return self.run(*command, *arguments, status=status)

    def tests(self, file, function, suite="regression"):
        pattern = rf"^TEST\({suite}, {function}_test_\d+\)\n.*?^}}"
        return re.findall(pattern, self.read(file), re.M | re.S)

    def expected(self, file, function):
        return sorted(re.findall(r"expected = (.*);", "".join(self.tests(file, function))))

    def assert_pass(self, program):
        self.build("all")
        shuffled = "--gtest_filter=regression.*", "--gtest_shuffle", "--gtest_repeat=5"
        assert "[       OK ]" in self.run(f"out/utbot.{program}", *shuffled)


@pytest.fixture
def project(tmp_path):
    root = tmp_path.resolve() / "my prøject"
    root.mkdir()
    return Tested(root)
