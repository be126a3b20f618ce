"""Generates tests: model/ describes inputs, search/ proposes them, execute/ runs them, emit/ writes C++."""
