import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { eventually, extension, open, rootNamed } from './harness';

describe('a workspace with no fixtures or config', () => {
  it('does not activate the extension', async () => {
    await open(rootNamed('plain').path('package.json'));
    // These start after the workspace search and after start-up, so Retake would have started by then.
    await eventually(() => assert.ok(vscode.extensions.getExtension('vscode.npm')?.isActive));
    await eventually(() => assert.ok(vscode.extensions.getExtension('vscode.merge-conflict')?.isActive));
    assert.equal(extension().isActive, false);
  });
});
