import { createHash, randomBytes } from 'node:crypto';
import { lastLines } from '../../base/display';
import { readHead, relativePath } from '../../os/disk';
import { describeEnding, succeeded, supervise } from '../../os/supervise';
import { CONFIG_NAME, DEFAULT_TIMEOUT_MS } from '../../project/config';
import type { Setting } from '../../project/project';
import { SESSIONS_FOLDER } from '../../project/sessions-folder';
import { runBuild, type OnOutput } from '../build';
import type { Built, Purpose } from '../driver';
import type { RunContext } from '../replay';
import { toolCommand } from '../tool';
import { binaryPath } from './cache';
import { detectRecordVariable, moduleOf, type GoHarness } from './detect';
import { withPackageMirror } from './mirror';
import { testCommand } from './pass';

/** Go writes its build id, a hash of every input, within this many bytes of the start. */
const BUILD_ID_WINDOW = 64 * 1024;

const FOLDER_IF_TESTED = '{{if or .TestGoFiles .XTestGoFiles}}{{.Dir}}{{end}}';

const ENDINGS = { replay: '.test', measure: '.cover.test', record: '' } as const;

/** For a replay the test binary, once it is known to read its fixtures from the folder it is started in. For a recording the program. */
export async function build(
  setting: Setting<GoHarness>,
  purpose: Purpose,
  onOutput: OnOutput,
  context: RunContext,
): Promise<Built | string> {
  const { options: harness } = setting.driver;
  const variable = purpose === 'record' && detectRecordVariable(setting);
  if (typeof variable === 'string') return variable;
  const remedy = 'This project has a Go harness: install Go, and put it on PATH.';
  const go = toolCommand(['go'], harness.folder, {}, remedy);
  if (typeof go === 'string') return go;
  const file = binaryPath(harness, ENDINGS[purpose]);
  const tags = harness.tags.length > 0 ? [`-tags=${harness.tags.join(',')}`] : [];
  const runGo = (...args: string[]) => runBuild({ ...go, args }, onOutput, context);
  const built = () => ({ file, fingerprint: fingerprintOf(file) });
  if (purpose === 'record') return (await runGo('build', '-o', file, ...tags, '.')) ?? built();

  // The compiler trims only the exact spelling that go itself uses, which symbolic links make hard to guess.
  const listed = await supervise(
    { ...go, args: ['list', '-e', '-find', ...tags, '-f', FOLDER_IF_TESTED, '.'] },
    {},
    context,
  );
  if (!succeeded(listed)) return `"go list" ${describeEnding(listed, 'Fix the module, then run again.')}`;
  const folder = listed.stdout.replace(/\r?\n$/, '');
  // With no test to compile go succeeds and writes nothing, which would leave an older binary to be run.
  if (folder === '') {
    return `go finds no test to build in ${harness.folder}. Check its module, or set the harness's "tags" in ${CONFIG_NAME}.${lastLines(listed.stderr, 5)}`;
  }
  const trim = `-trimpath=${folder}=>.`;

  // With the package's own paths made relative, a harness that asks runtime.Caller where it is gets the current folder.
  const flags = `-gcflags=.=${trim.includes("'") ? `"${trim}"` : `'${trim}'`}`;
  const timeoutMs = setting.project.config.timeoutMs ?? DEFAULT_TIMEOUT_MS;
  const module = relativePath(harness.folder, moduleOf(harness)) || '.';
  const cover = purpose === 'measure' ? [`-coverpkg=${module}/...`] : [];
  return (
    (await runGo('test', '-c', '-o', file, ...tags, ...cover, flags, '.')) ??
    (await findIsolationFault(harness, file, timeoutMs, context)) ??
    built()
  );
}

function fingerprintOf(file: string): string {
  return createHash('sha256').update(readHead(file, BUILD_ID_WINDOW)).digest('hex');
}

/**
 * Update mode stays off until the binary has shown that it sees the scratch folder and nothing else:
 * given one broken fixture with a random name, it must name that one, and run no other.
 */
async function findIsolationFault(
  harness: GoHarness,
  file: string,
  timeoutMs: number,
  context: RunContext,
): Promise<string | undefined> {
  const canary = `retake-${randomBytes(8).toString('hex')}`;
  const copies = [`${canary}.json`, `${canary}/${canary}.json`].map((name) => ({ name, text: '{' }));
  const finished = await withPackageMirror(harness, copies, context, (folder) =>
    supervise(testCommand(harness, file, folder, false), { timeoutMs }, context),
  );
  if (finished.ending.kind !== 'exited') return `${harness.test} ${describeEnding(finished)}`;
  const said = `${finished.stdout}\n${finished.stderr}`;
  const others = said.split('\n').filter((line) => /=== RUN .*\.json$/.test(line) && !line.includes(canary));
  if (said.includes(canary) && others.length === 0) return undefined;
  return (
    `${harness.test} did not read the copies in a scratch ${SESSIONS_FOLDER}, so its update mode was left off. ` +
    `It must not skip, and must find that folder through runtime.Caller or the working directory.` +
    lastLines(said.replaceAll('\x16', ''), 5)
  );
}
