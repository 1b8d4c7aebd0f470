/* Every Node process and thread of a measured replay runs this first. */
import { readFileSync, writeFileSync } from 'node:fs';
import { Session } from 'node:inspector';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { isMainThread, threadId } from 'node:worker_threads';
import { unlessThrown } from '../../base/unless-thrown';
import { savedCodeName } from './node-names';

/** V8 counts by offsets in the code that it ran. Where a loader compiled that from the file, only V8 has it. */
function saveCompiledCode(folder: string): void {
  const session = new Session();
  session.connect();
  session.on('Debugger.scriptParsed', ({ params: { url, scriptId } }) => {
    if (!url.startsWith('file:') || url.includes('/node_modules/')) return;
    session.post('Debugger.getScriptSource', { scriptId }, (error, answer) =>
      unlessThrown(() => {
        if (!error && answer.scriptSource !== readFileSync(fileURLToPath(url), 'utf8'))
          writeFileSync(
            path.join(folder, savedCodeName(process.pid, threadId, scriptId)),
            answer.scriptSource,
          );
      }),
    );
  });
  session.post('Debugger.enable');
  session.post('Debugger.setSkipAllPauses', { skip: true });
}

/** Node writes no coverage when a signal from outside ends it, but it does before it ends itself with one. */
function writeOnSignals(): void {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    // It is gone by the time that the program's own listeners run, since some of those count the others.
    process.once(signal, () => {
      if (process.listenerCount(signal) === 0) process.kill(process.pid, signal);
    });
  }
}

if (process.env.NODE_V8_COVERAGE) saveCompiledCode(process.env.NODE_V8_COVERAGE);
if (isMainThread) writeOnSignals();
