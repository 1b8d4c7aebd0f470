import { inspect } from 'node:util';
import { hideCredentials } from './well-known';

const WHOLE = { depth: null, maxArrayLength: null, maxStringLength: null, breakLength: Infinity };

/** The options of an error that wraps `cause`. A test runner prints a cause whole, so one with a secret is left out. */
export function causeWithoutSecrets(cause: unknown, hide: (text: string) => string): ErrorOptions {
  const printed = inspect(cause, WHOLE);
  return cause !== undefined && hideCredentials(hide(printed)) === printed ? { cause } : {};
}
