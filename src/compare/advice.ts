import { spellMasks } from '../model/mask-schema';
import { PROXY } from '../model/traffic';
import type { Allowance } from './result';

/* What stands in the way of amend and of record again, in words that fit every front end. */

export const LOCKED =
  'it is locked, as a specification written by hand. Fix the program, edit the fixture, or remove "locked".';

export const AMEND_NEEDS_PEER =
  'amend runs the program itself against a peer, and the config has none. Add one under "peers" (with "protos" for gRPC), and the "programs" and "env" that start the program and point it there. Or record again.';

/** What to add, such as `"ignore": ["query.ts"] to the peer "api" in the config`. */
export function spellAllowance({ ignore, masks }: Allowance): string {
  const entries = Object.entries(ignore).map(([peer, names]) => {
    const entry = `"ignore": [${names.map((name) => JSON.stringify(name)).join(', ')}]`;
    return peer === PROXY
      ? `"proxy": {${entry}} to the config`
      : `${entry} to the peer "${peer}" in the config`;
  });
  const mask =
    masks.length > 0
      ? [`a mask in the fixture's metadata or in the config: "masks": ${spellMasks(masks)}`]
      : [];
  return [...entries, ...mask].join(', and ');
}

export function describeVarying(allowance: Allowance): string {
  return `a request also differs from run to run, so no recording of it lasts. First add ${spellAllowance(allowance)}`;
}
