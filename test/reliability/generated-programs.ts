import { roll } from '../soak/dice';

/** One line of a shell script, and the lines that could take its place by mistake. */
interface Line {
  code: string;
  text?: string[];
  shape?: string[];
}

export interface Program {
  script: string;
  /** Each differs from it in one line. */
  mutants: { script: string; change: string; of: 'text' | 'shape' }[];
}

type Pick = <T>(...choices: [T, ...T[]]) => T;

/** `id` keeps names apart, so that no line undoes another. */
const LINES: ((pick: Pick, id: number) => Line)[] = [
  (pick, id) => {
    const [stream, other] = pick(['1', '2'], ['2', '1']);
    const word = pick('plain', 'two words', 'é', '\\377', '\\033[1mbold');
    const print = (text: string, to = stream) => `printf '${text}' >&${to}`;
    const line = `${word} ${id}\\n`;
    return {
      code: print(line),
      text: [
        print(`${word} ${id}!\\n`),
        print(`${word} ${id} \\n`),
        print(line, other),
        print(line + line),
        ':',
      ],
    };
  },
  (pick, id) => {
    const name = pick(
      `f${id}`,
      `.f${id}`,
      `deep${id}/er/f`,
      `.d${id}/f`,
      `f ${id}`,
      `f${id}$(printf '\\351')`,
    );
    const [mode, other] = pick(
      ['644', '755'],
      ['755', '644'],
      ['600', '666'],
      ['444', '400'],
      ['000', '040'],
    );
    const text = pick('', 'one\\n', 'no newline', '\\000\\377');
    const write = (to = name, bits = mode, content = text) =>
      `f="app/${to}"; mkdir -p "\${f%/*}"; printf '${content}' >"$f"; chmod ${bits} "$f"`;
    return {
      code: write(),
      text: [write(name, mode, `${text}more`)],
      shape: [
        write(name, other),
        write(`${name}2`),
        `${write()}; : >"$f.bak"`,
        `${write()}; rm -f "$f"; ln -s elsewhere "$f"`,
        `${write()}; rm -f "$f"; mkdir "$f"`,
        ':',
      ],
    };
  },
  (pick, id) => {
    const target = pick('.', 'nowhere', '../app', '$PWD/app');
    const link = (to: string) => `ln -s "${to}" app/l${id}`;
    return { code: link(target), shape: [link(`${target}/gone`), `: >app/l${id}`, ':'] };
  },
  (pick, id) => {
    const name = pick(`app/e${id}`, `app/.e${id}`);
    const [mode, other] = pick(['755', '777'], ['700', '755']);
    const fill = pick(':', `: >${name}/f`);
    const make = (bits: string) => `mkdir -m ${bits} ${name}; ${fill}`;
    return { code: make(mode), shape: [make(other), `${make(mode)}; : >${name}/new`, `: >${name}`, ':'] };
  },
  (pick, id) => {
    const [method, other] = pick(['POST', 'PUT'], ['PUT', 'PATCH'], ['DELETE', 'POST']);
    const body = pick(`{"n":${id}}`, `n=${id}`);
    const call = (verb = method, path = `/items/${id}?key=a`, data = body) =>
      `curl -s -X ${verb} -d '${data}' "$URL${path}"`;
    return {
      code: call(),
      text: [`${call()} >/dev/null`],
      shape: [
        call(other),
        call(method, `/other/${id}?key=a`),
        call(method, `/items/${id}`),
        call(method, undefined, body.replace('n', 'm')),
        `${call()}; ${call()}`,
        ':',
      ],
    };
  },
];

/** A shell script with each kind of line at least once. It writes under app/, and calls $URL. */
export function generateProgram(index: number): Program {
  let rolls = 0;
  const next = () => roll('program', index, rolls++);
  const pick: Pick = (...choices) => choices[Math.floor(next() * choices.length)] ?? choices[0];
  const code = pick(0, 0, 1, 3);
  const lines: Line[] = [
    { code: 'mkdir app' },
    ...[...LINES, ...LINES.filter(() => next() < 0.3)]
      .map((make, id) => ({ line: make(pick, id), order: next() }))
      .sort((a, b) => a.order - b.order)
      .map(({ line }) => line),
    { code: `exit ${code}`, shape: [`exit ${code + 1}`, `exit ${code === 0 ? 2 : 0}`, 'kill -TERM $$'] },
  ];
  const scriptWith = (changed?: Line, instead = '') =>
    lines.map((line) => `${line === changed ? instead : line.code}\n`).join('');
  const mutants = lines.flatMap((line) =>
    (['text', 'shape'] as const).flatMap((of) =>
      (line[of] ?? []).map((instead) => ({
        script: scriptWith(line, instead),
        change: `${line.code} → ${instead}`,
        of,
      })),
    ),
  );
  return { script: scriptWith(), mutants };
}
