import path from "node:path";
import { test } from "node:test";
import { code } from "./workbench";

test("the bundled server runs, not the one that an untrusted workspace names", async () => {
  code.configureWorkspace({ "ptx.server.path": path.join(code.folder, "no-such-server"), "editor.lineNumbers": "off" });
  await code.open("scale.ptx");
  await code.page.locator(".editor-instance .line-numbers").first().waitFor({ state: "detached" }); // The settings are in.
  await code.command("PTX: Restart Server");
  await code.goTo(3, 11);
  await code.hover("Hopper");
});

test("nothing is compiled, though the user has switched that on", async () => {
  await code.open("load.cu");
  await code.command("PTX: Show PTX Beside");
  await code.page.locator(".notification-toast", { hasText: "in a workspace that you trust" }).waitFor();
  await code.command("Notifications: Clear All Notifications");
});
