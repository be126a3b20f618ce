"""The values that the other rooms pass around: types, functions, inputs and results."""
