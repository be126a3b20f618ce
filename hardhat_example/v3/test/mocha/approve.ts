import assert from "node:assert/strict";
import { network } from "hardhat";
import { Escrow__factory } from "../../types/ethers-contracts/index.js";

describe("approve", () => {
  it("pays the seller", async () => {
    const { ethers } = await network.create();
    const [buyer, seller] = await ethers.getSigners();
    const escrow = await new Escrow__factory(buyer).deploy(seller, 3600, { value: 100 });
    const before = await ethers.provider.getBalance(seller);
    await escrow.approve();
    assert.equal((await ethers.provider.getBalance(seller)) - before, 100n);
    const [event] = await escrow.queryFilter(escrow.filters.Approved());
    assert.equal(event.args.amount, 100n);
  });
});
