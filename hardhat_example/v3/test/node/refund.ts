import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { network } from "hardhat";

describe("refund", async () => {
  const { viem, provider } = await network.create();
  const [, seller] = await viem.getWalletClients();
  const escrow = await viem.deployContract("Escrow", [seller.account.address, 3600n], { value: 100n });

  it("is refused at first", async () => {
    await assert.rejects(escrow.write.refund(), /TooEarly/);
  });

  it("works well after the deadline", async () => {
    await provider.request({ method: "evm_increaseTime", params: [7200] });
    await escrow.write.refund();
    const client = await viem.getPublicClient();
    assert.equal(await client.getBalance({ address: escrow.address }), 0n);
  });
});
