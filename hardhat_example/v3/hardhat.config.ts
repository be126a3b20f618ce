import ethers from "@nomicfoundation/hardhat-ethers";
import mocha from "@nomicfoundation/hardhat-mocha";
import nodeTest from "@nomicfoundation/hardhat-node-test-runner";
import typechain from "@nomicfoundation/hardhat-typechain";
import viem from "@nomicfoundation/hardhat-viem";

export default {
  plugins: [ethers, mocha, nodeTest, typechain, viem],
  solidity: "0.8.28",
  paths: { tests: { mocha: "test/mocha", nodejs: "test/node", solidity: "test/solidity" } },
};
