const { expect } = require("chai");
const { ethers, network } = require("hardhat");

describe("refund", () => {
  let buyer, escrow;

  before(async () => {
    const [first, seller] = await ethers.getSigners();
    buyer = first;
    escrow = await ethers.deployContract("Escrow", [seller, 3600], { value: 100 });
  });

  it("is refused at first", async () => {
    await expect(escrow.refund()).to.be.rejectedWith("TooEarly()");
  });

  it("works well after the deadline", async () => {
    await network.provider.send("evm_increaseTime", [7200]);
    await expect(escrow.refund()).to.changeEtherBalance(buyer, 100);
  });
});
