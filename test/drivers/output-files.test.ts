import { checkCases } from '../support/cases';
import { event, shellWith, stdout, type EventJson } from '../support/fixtures';

const file = (path: string, more: object = {}) => event('file', { path, text: '', ...more });
const link = (path: string, target: string) => event('file', { path, link: target });
const folder = (path: string, mode?: string) => event('file', { path, folder: true, mode });
const all = (script: string, ...events: EventJson[]) =>
  shellWith({ format: 2, outputs: ['**'] }, script, ...events);
const ID = ['11111111-1111-4111-8111-111111111111', '22222222-2222-4222-8222-222222222222'] as const;

describe('output files in format 2', () => {
  checkCases({
    'pass as a tree': [
      all(
        'mkdir -p a/e; mkdir -m 700 k; : >k/.f; : >x; chmod 755 x; ln -s "$PWD/x" l',
        folder('a/e'),
        folder('k', '700'),
        file('k/.f'),
        file('x', { mode: '755' }),
        link('l', '${retake.work}/x'),
      ),
      'passed',
    ],
    'lose an execute bit': [
      all(': >x', file('x', { mode: '755' })),
      'diverged',
      /"x" had mode 755 when recorded, now 644/,
    ],
    'go from 600 to 666': [
      all(': >x; chmod 666 x', file('x', { mode: '600' })),
      'diverged',
      /600 when recorded, now 666/,
    ],
    'gain a setuid bit': [all(': >x; chmod 4755 x', file('x', { mode: '755' })), 'diverged', /now 4755/],
    'have any mode if none is recorded': [all(': >x; chmod 700 x', file('x')), 'passed'],
    'include a name with a line break': [all(': >"a\nb"'), 'diverged', /now writes the file "a⏎b"/],
    'include dot files': [
      all('echo new >.rc', file('.rc', { text: 'old\n' })),
      'changed',
      /file \.rc[^]*\+new/,
    ],
    'have a link that leads elsewhere': [
      all('ln -s b l', link('l', 'a')),
      'diverged',
      /led to "a" when recorded, now to "b"/,
    ],
    'have a file for a link': [
      all('echo a >l', link('l', 'a')),
      'diverged',
      /link "l" was never written: a file is in its place/,
    ],
    'lose an empty folder': [all(':', folder('e')), 'diverged', /recorded folder "e" was never written/],
    'gain an empty folder': [all('mkdir e'), 'diverged', /now writes the folder "e"/],
    'open a private folder': [
      all('mkdir k; : >k/f', folder('k', '700'), file('k/f')),
      'diverged',
      /700 when recorded, now 755/,
    ],
    'close a usual folder': [
      all('mkdir -m 700 k; : >k/f', file('k/f')),
      'diverged',
      /755 when recorded, now 700/,
    ],
    'fill an empty folder that no glob takes': [
      shellWith({ format: 2 }, 'mkdir e; : >e/f', folder('e')),
      'diverged',
      /now writes the file "e\/f"/,
    ],
    'are not read through a link': [all('ln -s /dev l', link('l', '/dev')), 'passed'],
    'leave out HOME, TMPDIR and any .git': [
      all('mkdir -p a/.git a/.tmp; touch ~/f "$TMPDIR/f" a/.git/HEAD .git a/.tmp/f', file('a/.tmp/f')),
      'passed',
    ],
    'include a .tmp that is not TMPDIR': [all('mkdir ./.tmp'), 'diverged', /now writes the folder "\.tmp"/],
    'include HOME for a glob that names it': [
      shellWith({ format: 2, outputs: ['.home/**'] }, 'touch ~/.rc'),
      'diverged',
      /now writes the file "\.home\/\.rc"/,
    ],
    'tell apart names that are not UTF-8': [
      all(String.raw`: >"caf$(printf '\350')"`, file('caf${byte.E9}')),
      'diverged',
      /"caf\$\{byte\.E8\}" is new/,
    ],
  });

  describe('under masks', () => {
    const masked = (masks: unknown[], script: string, ...events: EventJson[]) =>
      shellWith({ format: 2, outputs: ['**'], masks }, script, ...events);
    const digits = [{ pattern: '\\d+' }];
    const numbered = [{ preset: 'uuid', numbered: true }];
    checkCases({
      'may have other names': [
        masked(digits, 'mkdir d7; : >d7/f8; ln -s d7 last', file('d1/f2'), link('last', 'd1')),
        'passed',
      ],
      'need no glob': [shellWith({ format: 2, masks: digits }, ': >f8', file('f2')), 'passed'],
      'still have their text compared': [
        masked(digits, 'echo b >f8', file('f2', { text: 'a\n' })),
        'changed',
        /file f2/,
      ],
      'are told apart by their text': [
        masked(digits, 'echo b >f1; echo a >f9', file('f1', { text: 'a\n' }), file('f2', { text: 'b\n' })),
        'passed',
      ],
      'are counted': [masked(digits, ': >f1; : >f2', file('f2')), 'diverged', /now writes the file "f1"/],
      'keep an id that is printed': [
        masked(numbered, `echo ${ID[1]}; : >${ID[1]}`, stdout(`${ID[0]}\n`), file(ID[0])),
        'passed',
      ],
      'lose an id that is printed': [
        masked(numbered, `echo ${ID[1]}; : >${ID[1].replace('2', '3')}`, stdout(`${ID[0]}\n`), file(ID[0])),
        'diverged',
      ],
      'are offered one for a name that varies': [
        all(`: >${ID[1]}`, file(ID[0])),
        'diverged',
        /add a mask: .*uuid/,
      ],
      'are offered one for the new name that is like the old': [
        all(': >a.txt; : >log.987', file('log.12345')),
        'diverged',
        /"log.987" is new.*"pattern":"log\\\\.\\\\d\+"/,
      ],
      'are offered none for a version': [all(': >v2', file('v1')), 'diverged', /"v2" is new$/m],
    });
  });
});

describe('output files in format 1', () => {
  checkCases({
    'have no modes, links, folders or dot files': [
      shellWith({ outputs: ['**'] }, 'mkdir e; ln -s x l; : >x; : >.rc', file('x', { mode: '755' })),
      'passed',
    ],
    'have names that masks do not hide': [
      shellWith({ outputs: ['**'], masks: [{ pattern: '\\d+' }] }, ': >f8', file('f2')),
      'diverged',
    ],
  });
});
