import { mkdirSync } from 'node:fs';
import { messageOf } from '../base/display';
import { buildProject } from '../drivers/build';
import { driverOf } from '../drivers/drivers';
import type { RunContext } from '../drivers/replay';
import type { FromDebugger } from '../model/debugging';
import type { ReplyLink, ToPeers } from '../model/replies';
import { removeFolder } from '../os/scratch';
import { limitGarbageFor, optimiseOnlyHotCode } from '../os/v8-flags';
import type { Setting } from '../project/project';
import type { Input } from '../record/user-link';
import { amendJob } from './amend-job';
import { Inbox } from './inbox';
import type { FromWorker, Job, JobEnd, ToWorker } from './protocol';
import { recordJob } from './record-job';
import { replayJob } from './replay-job';
import { serveJob } from './serve-job';

const [scratch, extraCertificates] = process.argv.slice(2);
if (scratch === undefined || !process.send)
  throw new Error('the engine starts this program, with a scratch folder');
mkdirSync(scratch, { mode: 0o700 });
// The engine may have kept it from Node. Builds, harnesses and "passEnv" still need it.
if (extraCertificates !== undefined) process.env.NODE_EXTRA_CA_CERTS = extraCertificates;
optimiseOnlyHotCode();

const GATHER_MS = 50;

interface Inboxes {
  inputs: Inbox<Input>;
  toPeers: Inbox<ToPeers>;
  fromDebugger: Inbox<FromDebugger>;
}

const unsent: FromWorker[] = [];
let lastSetting: Setting | undefined;
let held: { cancel: AbortController; inboxes: Inboxes; done: Promise<void> } | undefined;

process.on('message', (message: ToWorker) => {
  if (message.type === 'cancel') {
    held?.cancel.abort();
    return;
  }
  if (message.type === 'input') {
    held?.inboxes.inputs.put(message.input);
    return;
  }
  if (message.type === 'peers') {
    held?.inboxes.toPeers.put(message.message);
    return;
  }
  if (message.type === 'debugger') {
    held?.inboxes.fromDebugger.put(message.message);
    return;
  }
  const cancel = new AbortController();
  const inboxes: Inboxes = { inputs: new Inbox(), toPeers: new Inbox(), fromDebugger: new Inbox() };
  const onGroup = (pid: number, running: boolean, guarded?: boolean) => {
    if (!guarded) send({ type: 'group', pid, running });
  };
  const done = perform(jobOf(message), inboxes, { signal: cancel.signal, scratch, onGroup })
    .catch((error: unknown): JobEnd => ({ ok: false, why: messageOf(error) }))
    .then((end) => send({ type: 'end', end }));
  held = { cancel, inboxes, done };
});

// However the engine went away, nobody else is left to end the programs and remove their folders.
process.on('disconnect', () => {
  held?.cancel.abort();
  void Promise.resolve(held?.done).then(() => {
    removeFolder(scratch);
    process.exit();
  });
});

/** The same object for the same setting, so that what was learnt about it is kept. */
function jobOf({ job, sameSetting }: Extract<ToWorker, { type: 'start' }>): Job {
  const whole = sameSetting ? ({ ...job, setting: lastSetting } as Job) : job;
  if ('setting' in whole) lastSetting = whole.setting;
  return whole;
}

/** A result waits a moment, so that it can share a message with others, or with the end of its job. */
function send(message: FromWorker): void {
  if (unsent.push(message) === 1 && message.type === 'result') setTimeout(flush, GATHER_MS);
  if (message.type !== 'result') flush();
}

function flush(): void {
  // The callback keeps a closed channel from being an uncaught error.
  if (unsent.length > 0) process.send?.(unsent.splice(0), () => undefined);
}

function replyLinkFor(peers: string[], toPeers: Inbox<ToPeers>): ReplyLink {
  toPeers.put({ kind: 'scripted', peers });
  return {
    listen: (listener) => toPeers.listen(listener),
    tell: (message) => send({ type: 'peers', message }),
  };
}

async function perform(
  job: Job,
  { inputs, toPeers, fromDebugger }: Inboxes,
  context: RunContext,
): Promise<JobEnd> {
  const onOutput = (text: string) => send({ type: 'output', text });
  switch (job.kind) {
    case 'build': {
      const why = await buildProject(job.project, onOutput, context);
      return why === undefined ? { ok: true } : { ok: false, why };
    }
    case 'build-driver': {
      const runs = await driverOf(job.setting).load();
      const built = await runs.build?.(job.setting, job.purpose, onOutput, context);
      return typeof built === 'string' ? { ok: false, why: built } : { ok: true, built };
    }
    case 'build-measured':
      return (await import('./line-coverage/jobs')).buildMeasuredJob(job, onOutput, context);
    case 'measure':
      return (await import('./line-coverage/jobs')).measureJob(job, { ...context, built: job.built });
    case 'amend':
      return amendJob(job, { ...context, built: job.built });
    case 'record':
      return recordJob(job, inputs, (notice) => send({ type: 'notice', notice }), {
        ...context,
        replyLink: job.scripted && replyLinkFor(job.scripted, toPeers),
      });
    case 'debug':
      return (await import('./debug-job')).debugJob(
        job,
        fromDebugger,
        { onOutput, onDebuggee: (debuggee) => send({ type: 'debuggee', debuggee }) },
        context,
      );
    case 'serve':
      return serveJob(job, inputs, (serving) => send({ type: 'serving', serving }), context);
    case 'replay':
      limitGarbageFor(job.sources);
      await replayJob(
        job,
        { ...context, built: job.built },
        {
          onResult: (result) => send({ type: 'result', result }),
          onStep: (step) => send({ type: 'step', step }),
        },
      );
      return { ok: true };
  }
}
