import type { Verdict } from '../compare/result';
import type { Replay, RunContext } from '../runners/replay';
import type { Fixture } from '../session/fixture';
import { placeOfCommand } from '../session/fixture';
import { warningAt } from '../session/source';
import type { Problem } from '../session/source';

const UNGUARDED =
  'the program behaves as recorded only if links to hosts with no peer are served unchanged, so a call to one would be live. To rule that out, add a peer for the host, or set "network": "isolated".';

/**
 * A link in an answer may be followed or only shown. A replay serves detours, which reveal a call and keep it
 * offline. A program that makes none may still pad or shorten a link, so it gets a second try with the real ones.
 */
export async function replayOffline(
  fixture: Fixture,
  context: RunContext,
  replay: (context: RunContext) => Promise<Replay>,
  verdictOf: (replay: Replay) => Verdict,
): Promise<Replay> {
  const foreignLinks: RunContext['foreignLinks'] = { asRecorded: false };
  const warnings: Problem[] = [];
  const guarded = await replay({ ...context, foreignLinks, warn: (problem) => warnings.push(problem) });
  const verdict = foreignLinks.served && !foreignLinks.followed ? verdictOf(guarded) : undefined;
  if (verdict === undefined || verdict === 'passed' || verdict === 'skipped') {
    for (const problem of warnings) context.warn?.(problem);
    return guarded;
  }
  const plain = await replay({ ...context, foreignLinks: { asRecorded: true } });
  if (verdict !== 'changed' && verdict !== verdictOf(plain))
    context.warn?.(warningAt(placeOfCommand(fixture), UNGUARDED));
  return plain;
}
