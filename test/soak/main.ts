import { soakTerminal } from './terminal';

void soakTerminal().then((passed) => (process.exitCode = passed ? 0 : 1));
