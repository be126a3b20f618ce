import { expect } from "chai";
import { ethers } from "hardhat";
import { Escrow__factory } from "../typechain-types";

describe("approve", () => {
  async function deploy() {
    const [buyer, seller] = await ethers.getSigners();
    return { seller, escrow: await new Escrow__factory(buyer).deploy(seller, 3600, { value: 100 }) };
  }

  it("pays the seller", async () => {
    const { seller, escrow } = await deploy();
    const approval = escrow.approve();
    await expect(approval).to.changeEtherBalance(seller, 100);
    await expect(approval).to.emit(escrow, "Approved").withArgs(100);
  });

  it("is for the buyer only", async () => {
    const { seller, escrow } = await deploy();
    await expect(escrow.connect(seller).approve()).to.be.revertedWithCustomError(escrow, "NotBuyer");
  });
});
