// Stands in for the desktop executable, so that runTests can drive code-server.
import { format, parseArgs } from 'node:util';
import { findBrowser, openPage } from './browser';
import { encodePath, startCodeServer } from './code-server';
import { withDeadline } from './deadline';
import { obtainEditor } from './obtain';
import { Scope } from './scope';

const secondsForSuite = 600;

const text = { type: 'string' } as const;
// Not strict, because the desktop's other flags mean nothing to a server.
const { values, positionals } = parseArgs({
  strict: false,
  options: {
    extensionDevelopmentPath: text,
    extensionTestsPath: text,
    'user-data-dir': text,
    'extensions-dir': text,
  },
});

function flag(name: string): string {
  const value = values[name];
  if (typeof value === 'string') return value;
  throw new Error(`The launcher needs --${name}=PATH.`);
}

// The workbench says these on every start, and they would bury what the tests print.
const routineMessage =
  /^(Resolv\w+ connection token|Creating a socket|\[reconnection-grace|\[Service Worker)|additional builtin extensions|^Creation of workbench/;

function log(_level: string, args: unknown[]): void {
  const message = format(...args);
  if (!routineMessage.test(message)) console.log(message);
}

async function launch(scope: Scope): Promise<number> {
  const [workspace] = positionals;
  if (workspace === undefined) throw new Error('The launcher needs a folder or workspace file to open.');
  const editor = await obtainEditor();
  if (editor.kind !== 'code-server') throw new Error('RETAKE_TEST_EDITOR must name a code-server install.');

  const page = await openPage(scope, findBrowser());
  const { url, ended } = await startCodeServer(scope, editor, {
    profile: { userData: flag('user-data-dir'), extensions: flag('extensions-dir') },
    workspace,
    workspaceTrust: !values['disable-workspace-trust'],
  });
  const remote = (name: string) => [name, `vscode-remote://${url.host}${encodePath(flag(name))}`];
  const payload = [remote('extensionDevelopmentPath'), remote('extensionTestsPath'), ['skipWelcome', 'true']];

  const exitCode = new Promise<number>((resolve, reject) => {
    const fail = (reason: string) => reject(new Error(reason));
    void ended.then((output) => fail(`code-server stopped:\n${output}`));
    page.on('crash', () => fail('The browser tab crashed.'));
    page.on('close', () => fail('The browser closed.'));
    Promise.all([
      page.exposeFunction('codeAutomationLog', log),
      page.exposeFunction('codeAutomationExit', resolve),
    ])
      .then(() => page.goto(`${url.href}&payload=${encodeURIComponent(JSON.stringify(payload))}`))
      .catch(reject);
  });
  return withDeadline(exitCode, secondsForSuite, () => 'the extension host never finished.');
}

// runTests holds the other end, so this is the only sign that the test process has gone.
process.stdin.on('end', () => process.kill(process.pid, 'SIGHUP')).resume();

const scope = new Scope();
void launch(scope)
  .catch((error: unknown) => {
    // After a signal the editor stops because we ended it.
    if (!scope.isClosing) console.error(error instanceof Error ? error.message : error);
    return 1;
  })
  .finally(() => scope.close())
  .then((code) => process.exit(code));
