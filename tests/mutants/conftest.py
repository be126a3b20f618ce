import pytest

pytest.register_assert_rewrite("tests.mutants.support")
