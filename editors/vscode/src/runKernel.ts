import path from "node:path";
import * as vscode from "vscode";

/** Runs a kernel in a terminal, with the launch of its comment. That may name files, so VS Code asks for trust first. */
export async function runKernel(program: string, uri: vscode.Uri, kernel: string, flags: string[]): Promise<void> {
  const document = await vscode.workspace.openTextDocument(uri);
  if (document.isDirty && !(await document.save())) {
    return;
  }
  // VS Code expands ${…} in a task, with variables that can run commands.
  if (uri.fsPath.includes("${")) {
    void vscode.window.showErrorMessage("A file with ${ in its path cannot be run from here. Use ptx-lsp run.");
    return;
  }
  const execution = new vscode.ProcessExecution(program, ["run", ...flags, "--", path.basename(uri.fsPath), kernel], {
    cwd: path.dirname(uri.fsPath),
  });
  const task = new vscode.Task({ type: "ptx" }, vscode.TaskScope.Workspace, "run", "PTX", execution, []);
  task.presentationOptions = { clear: true, showReuseMessage: false };
  await vscode.tasks.executeTask(task);
}
