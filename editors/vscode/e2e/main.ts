// Runs every e2e/NAME.test.ts in one VS Code, or only those named: npm run test:e2e -- NAME...

import { readdirSync } from "node:fs";
import { after, afterEach, before, describe } from "node:test";
import { code } from "./workbench";

const suffix = ".test.ts";
const all = readdirSync(__dirname).flatMap((file) => (file.endsWith(suffix) ? [file.slice(0, -suffix.length)] : []));
const chosen = process.argv.length > 2 ? process.argv.slice(2) : all;
const needsTrust = (name: string): boolean => name !== "untrusted";

describe("VS Code", () => {
  before(() => code.start());
  after(() => code.stop());
  for (const name of chosen.sort((a, b) => Number(needsTrust(a)) - Number(needsTrust(b)))) {
    describe(name, () => {
      if (needsTrust(name)) {
        before(() => code.trust());
      }
      afterEach(async (test) => {
        if ("passed" in test && !test.passed) {
          await code.screenshot(`failed-${name}`);
        }
        await code.reset();
      });
      require(`./${name}${suffix}`);
    });
  }
});
