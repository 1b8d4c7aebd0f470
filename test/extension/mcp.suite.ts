import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { eventually } from './harness';

/** Newer than the types that Retake compiles with. */
const lm = vscode.lm as unknown as { tools: readonly { name: string }[] };

describe('the MCP server', () => {
  it('is offered to the editor, which starts it and gets its tools', async () => {
    await eventually(async () => {
      await vscode.commands.executeCommand('workbench.mcp.startServer', '*');
      const tools = lm.tools.flatMap(({ name }) => /(?<=^mcp_retake_).*/.exec(name) ?? []);
      assert.equal(
        tools.sort().join(' '),
        'act bless check diff discard_recording look replay save_recording start_recording',
      );
    });
  });
});
