import type { Difference } from '../model/amendment';

/*
 * A recording takes a credential out of all its requests, also out of those before the header that gave it away. A
 * replay learns the value only from that header, so until then such a field can be neither passed nor failed.
 */

const ANOTHER = '‹another value›';
const SECRET = /\$\{(secret\.\w+)(?:#\w+)?\}/;

/** Whether the field may differ only in the value of a secret for which `isUnknown` holds. */
export function mayBeCredential(
  { before, after }: Difference,
  isUnknown: (name: string) => boolean = () => true,
): boolean {
  if (typeof before !== 'string' || typeof after !== 'string') return false;
  if (after === ANOTHER) return true;
  const [parts, hidden] = [before.split(SECRET), after.split(SECRET)];
  return (
    hidden.length < parts.length &&
    parts.some((name, at) => at % 2 === 1 && isUnknown(name) && !hidden.includes(name)) &&
    after.startsWith(parts[0] ?? '') &&
    after.endsWith(parts.at(-1) ?? '')
  );
}

/** For a report. */
export function withoutCredential(difference: Difference): Difference {
  return mayBeCredential(difference) ? { ...difference, after: ANOTHER } : difference;
}
