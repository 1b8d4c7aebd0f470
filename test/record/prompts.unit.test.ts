import assert from 'node:assert/strict';
import { asksForSecret, promptIn, safeAnswer } from '../../src/record/prompts';

const ANSWERED: [output: string, answer: string][] = [
  ['Continue? [Y/n] ', 'y'],
  ['Continue [Y/n]: ', 'y'],
  ['Continue? [Y/n]\n', 'y'],
  ['Install 3 packages?\n[Y/n] ', 'y'],
  ['Continue? [Y/n]\n> ', 'y'],
  ['\x1b[1mContinue?\x1b[0m [\x1b[32mY\x1b[0m/n] \x1b[?25h', 'y'],
  ['Wipe? [y/N] Continue? [Y/n] ', 'y'],
  ['Token saved.\nContinue? [Y/n] ', 'y'],
  ['Proceed (yes/no) [yes]: ', 'yes'],
  ['Press Enter to continue...', ''],
  ['press RETURN', ''],
  ['Press any key to continue . . . ', ''],
  ['Press <Enter> to go on\n> ', ''],
  ['text\n\x1b[7m(END)\x1b[27m', 'q'],
  ['text\nlines 1-23', 'q'],
  ['notes.txt lines 1-23/90 25%', 'q'],
];

const NEVER = [
  '',
  'Name: ',
  'Delete? [y/N] ',
  'Delete? [y/n] ',
  'Delete? [Y/N] ',
  'Delete? [\x1b[2my\x1b[0m/\x1b[1mN\x1b[0m] ',
  'Connect (yes/no)? ',
  'Connect (yes/no) [no]: ',
  'Continue? [Y/n] Delete? [y/N] ',
  'Continue? [Y/n] Name: ',
  'Continue? [Y/n]\nName: ',
  'Press Enter to continue... Delete? [y/N] ',
  'Press Enter to continue: Name: ',
  'Press Enter to continue\n(1-5): ',
  'Press Enter to delete (y/N) ',
  'Type your name and press Enter: ',
  'Delete lines 3-5? ',
  'Delete (y/N) lines 3-5 ',
  'Save the password? [Y/n] ',
  'Use the same PASSPHRASE (yes/no) [yes]: ',
  'Press Enter to print the secret',
  'Revoke the to\x1b[1mken\x1b[0m? [Y/n] ',
  'Revoke the token?\n[Y/n] ',
  'Password: Continue? [Y/n] ',
  'secrets.txt (END)',
];

const SECRET = [
  'Password: ',
  '\x1b[1mPassword\x1b[0m: ',
  "Enter passphrase for key 'id': ",
  'Password ',
  'Password (again) ',
  'Enter your password\n',
  'Paste the token and press Enter: ',
  'Token:\n> ',
  'GITHUB_TOKEN: ',
  'Secret ID: ',
  'Name of the token and its value: ',
  'Token value: ',
  'API tokens (separated by commas): ',
  'Password for token name: ',
  'Token (name: ci): ',
  'Key file password: ',
  'Password (max length 20): ',
  "Max's password: ",
  'Enter the name of your pet and the password: ',
];
const NOT_SECRET = [
  'Name: ',
  'Save the password? [y/N] ',
  'Max tokens per request: ',
  'max_tokens: ',
  'How many tokens? ',
  'Tokens to generate [256]: ',
  'Token name: ',
  'Name of the new API key: ',
  'API key label (optional): ',
  'Secret name: ',
  'Token lifetime in days: ',
  'Minimum password length: ',
  'Path to the private key: ',
  'Tokenizer: ',
  'Token saved.\n',
  'Hello ${secret.TYPED_1}, which list: ',
];

describe('prompts', () => {
  for (const [output, answer] of ANSWERED) {
    it(`answers ${JSON.stringify(output)}`, () => assert.equal(safeAnswer(promptIn(output)), answer));
  }
  for (const output of NEVER) {
    it(`never answers ${JSON.stringify(output)}`, () =>
      assert.equal(safeAnswer(promptIn(output)), undefined));
  }
  for (const output of [...SECRET, ...NOT_SECRET]) {
    const hides = SECRET.includes(output);
    it(`${hides ? 'hides' : 'keeps'} what is typed at ${JSON.stringify(output)}`, () =>
      assert.equal(asksForSecret(promptIn(output)), hides));
  }
});
