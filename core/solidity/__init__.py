"""Finding and running solc; its typed AST; byte spans."""
