"""The engines. They print nothing, parse no arguments and know no outside tool."""
