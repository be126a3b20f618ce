"""What a test written in Solidity can do. forge and Hardhat 3 both run such tests."""
