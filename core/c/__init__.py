"""What stubs and generated tests share: compile commands, libclang, objects and the link plan."""
