import { withoutLeaks } from '../compare/leaks';
import { secretsOf } from '../project/placeholders';
import { buildProject } from '../runners/build';
import { buildGoBinary, buildGoProgram } from '../runners/go/binary';
import type { RunContext } from '../runners/replay';
import { removeFolder } from '../runners/scratch';
import { messageOf } from '../session/display';
import { amendJob } from './amend-job';
import type { FromWorker, Job, JobEnd, ToWorker } from './protocol';
import { Inbox, recordJob } from './record-job';
import { replayJob } from './replay-job';

const [scratch] = process.argv.slice(2);
if (scratch === undefined || !process.send)
  throw new Error('the engine starts this program, with a scratch folder');

let held: { cancel: AbortController; inbox: Inbox; done: Promise<void> } | undefined;

process.on('message', (message: ToWorker) => {
  if (message.type === 'cancel') {
    held?.cancel.abort();
    return;
  }
  if (message.type === 'input') {
    held?.inbox.put(message.input);
    return;
  }
  const [cancel, inbox] = [new AbortController(), new Inbox()];
  const onGroup = (pid: number, running: boolean) => send({ type: 'group', pid, running });
  const done = perform(message.job, inbox, { signal: cancel.signal, scratch, onGroup })
    .catch((error: unknown): JobEnd => ({ ok: false, why: messageOf(error) }))
    .then((end) => send({ type: 'end', end }));
  held = { cancel, inbox, done };
});

// However the engine went away, nobody else is left to end the programs and remove their folders.
process.on('disconnect', () => {
  held?.cancel.abort();
  void Promise.resolve(held?.done).then(() => {
    removeFolder(scratch);
    process.exit();
  });
});

function send(message: FromWorker): void {
  // The callback keeps a closed channel from being an uncaught error.
  process.send?.(message, () => undefined);
}

async function perform(job: Job, inbox: Inbox, context: RunContext): Promise<JobEnd> {
  const onOutput = (text: string) => send({ type: 'output', text });
  switch (job.kind) {
    case 'build': {
      const why = await buildProject(job.project, onOutput, context);
      return why === undefined ? { ok: true } : { ok: false, why };
    }
    case 'build-go':
    case 'build-go-program': {
      const built = await (job.kind === 'build-go'
        ? buildGoBinary(job.harness, job.timeoutMs, onOutput, context)
        : buildGoProgram(job.harness, onOutput, context));
      return typeof built === 'string' ? { ok: false, why: built } : { ok: true, goBinary: built };
    }
    case 'amend':
      return amendJob(job, context);
    case 'record':
      return recordJob(job, inbox, (notice) => send({ type: 'notice', notice }), context);
    case 'replay': {
      const secrets = secretsOf(job.setting.project);
      await replayJob(job, context, (result) =>
        send({ type: 'result', result: withoutLeaks(result, secrets) }),
      );
      return { ok: true };
    }
  }
}
