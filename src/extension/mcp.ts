import * as vscode from 'vscode';

/** In `contributes.mcpServerDefinitionProviders`. */
const PROVIDER = 'retake';

/** What VS Code has from 1.101 on, which is later than the oldest that Retake runs in. */
interface McpApi {
  McpStdioServerDefinition?: new (
    label: string,
    command: string,
    args: string[],
    env: Record<string, string>,
    version: string,
  ) => { cwd?: vscode.Uri };
  lm?: {
    registerMcpServerDefinitionProvider?(
      id: string,
      provider: {
        onDidChangeMcpServerDefinitions: vscode.Event<void>;
        provideMcpServerDefinitions(): object[];
      },
    ): vscode.Disposable;
  };
}

/** Offers the editor's agents one `retake mcp` for each folder of a trusted workspace. */
export function registerMcpServers(context: vscode.ExtensionContext): vscode.Disposable {
  const { lm, McpStdioServerDefinition: Definition } = vscode as McpApi;
  if (!Definition || !lm?.registerMcpServerDefinitionProvider) return vscode.Disposable.from();
  const { version } = context.extension.packageJSON as { version: string };
  const script = context.asAbsolutePath('dist/mcp.js');
  const changed = new vscode.EventEmitter<void>();
  const provideMcpServerDefinitions = () => {
    const folders = (vscode.workspace.isTrusted && vscode.workspace.workspaceFolders) || [];
    return folders.map(({ name, uri }) => {
      const label = folders.length > 1 ? `Retake (${name})` : 'Retake';
      const definition = new Definition(
        label,
        process.execPath,
        [script],
        { ELECTRON_RUN_AS_NODE: '1' },
        version,
      );
      return Object.assign(definition, { cwd: uri });
    });
  };
  return vscode.Disposable.from(
    changed,
    vscode.workspace.onDidGrantWorkspaceTrust(() => changed.fire()),
    vscode.workspace.onDidChangeWorkspaceFolders(() => changed.fire()),
    lm.registerMcpServerDefinitionProvider(PROVIDER, {
      onDidChangeMcpServerDefinitions: changed.event,
      provideMcpServerDefinitions,
    }),
  );
}
