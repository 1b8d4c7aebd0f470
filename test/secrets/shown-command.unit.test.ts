import assert from 'node:assert/strict';
import { echoOf } from '../../src/engine/record/shown-command';
import type { Project } from '../../src/project/project';

describe('the echo of a command', () => {
  it('names a known secret, and leaves out one that only the command calls so', () => {
    const project = { config: {}, givenSecrets: new Map([['KEY', 'hush-known']]) } as unknown as Project;
    const echo = echoOf(['cli', '--token', 'hush-typed', '--password', 'hush-known', 'list'], project);
    assert.match(echo, /^\$ cli --token \S*‹hidden›\S* --password \$\{secret\.KEY\} list$/);
  });
});
